"""Sources that are fetched by name: TensorFlow Datasets and BigQuery."""
