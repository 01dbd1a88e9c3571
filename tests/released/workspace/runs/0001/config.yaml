beam: []
data:
  address: tickets.csv
  bigquery_project: null
  bigquery_temp: null
  delimiter: null
  encoding: null
  format: null
  gold: null
  header: null
  label: team
  limit: null
  quote: null
  reddit_url: null
  sheet: null
  slices: []
  test: null
  text:
  - body
  tfds_dir: null
force: false
gate:
  max_drop: 0.03
  min_accuracy: 0.0
  min_gain: 0.02
  min_macro_f1: 0.0
  min_recall: 0.0
  min_slice_accuracy: 0.0
  min_slice_rows: 50
  must_pass: {}
  tolerance: 0.005
kubeflow:
  cpu: 2.0
  folder: /mnt/textmill
  memory_gb: 4.0
  name: textmill
  training:
    cpu: null
    gpu_type: null
    gpus: 0
    memory_gb: null
  volume: textmill
labeler:
  name: textblob
  negative_below: 0.0
  neutral: null
  positive_above: 0.0
model:
  goal: accuracy
  grid: null
  name: embedding
  seed: 42
  settings:
    dimension: '8'
    learning_rate: '0.03'
    vocabulary: '100'
  tune: false
pipeline_root: null
split:
  seed: 0
  test: 0.2
  validation: 0.1
text:
  punctuation: false
  vocabulary: 100000
workspace: workspace
