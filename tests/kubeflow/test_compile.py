import json

import pytest
from google.cloud.aiplatform.utils.pipeline_utils import PipelineRuntimeConfigBuilder
from textmill.kubeflow import display

from .stand_in import load

STEPS = {
    "ExampleGen", "Labeler", "StatisticsGen", "SchemaGen", "ExampleValidator", "Transform",
    "Embedder", "Tuner", "Trainer", "Reviewer", "Evaluator", "Pusher", "Report",
}  # fmt: skip
VERTEX = ("--target", "vertex", "--set", "kubeflow.folder=/gcs/bucket/textmill")


def container(spec, step):
    return spec["deploymentSpec"]["executors"][spec["components"][step]["executorLabel"]][
        "container"
    ]


def settings(spec, step):
    parameters = spec["root"]["dag"]["tasks"][step]["inputs"]["parameters"]
    return json.loads(parameters["custom_config"]["runtimeValue"]["constant"])


def test_each_step_is_a_task_that_is_never_cached(compiled):
    spec, _ = load(compiled("sample"))
    tasks = spec["root"]["dag"]["tasks"]
    assert set(tasks) == STEPS | {"Verdict"}
    assert not any(task["cachingOptions"]["enableCache"] for task in tasks.values())
    assert "ExampleValidator" in tasks["Transform"]["dependentTasks"]


def test_the_config_gives_the_run_parameters_their_defaults(compiled):
    file = compiled("--preset", "reddit", "--limit", 500, "--set", "gate.min_accuracy=0.8")
    declared = load(file)[0]["root"]["inputDefinitions"]["parameters"]
    assert {name: parameter["defaultValue"] for name, parameter in declared.items()} == {
        "address": "tfds:reddit",
        "limit": 500,
        "min_accuracy": 0.8,
        "min_micro_f1": 0,
        "min_macro_f1": 0,
        "min_recall": 0,
        "min_slice_accuracy": 0,
    }


def test_resources_the_volume_and_beams_options_come_from_the_config(compiled, tmp_path):
    (tmp_path / "config.yaml").write_text(
        "kubeflow: {name: tickets, volume: shared, folder: /data/, cpu: 0.5,\n"
        "           training: {memory_gb: 16, gpus: 1}}\n"
        "beam: [--direct_num_workers=2]\n"
        "pipeline_root: s3://bucket/runs\n"
    )
    spec, kubernetes = load(compiled("sample", "--config", tmp_path / "config.yaml"))
    assert spec["pipelineInfo"]["name"] == "tickets"
    assert spec["defaultPipelineRoot"] == "s3://bucket/runs"
    assert container(spec, "Labeler")["resources"] == {"cpuLimit": 0.5, "memoryLimit": 4}
    gpu = {"accelerator": {"type": "nvidia.com/gpu", "count": 1}}
    assert container(spec, "Trainer")["resources"] == {"cpuLimit": 0.5, "memoryLimit": 16} | gpu
    assert container(spec, "Verdict")["resources"].keys() == {"cpuLimit", "memoryLimit"}
    for step in STEPS:
        needed = "--needs_gpu" in container(spec, step)["args"]
        assert needed == ("accelerator" in container(spec, step)["resources"])
    assert "--direct_num_workers=2" in container(spec, "Transform")["args"]
    assert settings(spec, "Pusher")["serving"] == "/data/serving"
    mount = {"pvcMount": [{"constant": "shared", "mountPath": "/data"}]}
    assert kubernetes == {f"{step}_executor": mount for step in STEPS}


def test_vertex_keeps_its_own_addresses_and_gives_beams_workers_their_image(compiled):
    beam = "beam=[--runner=DataflowRunner, --sdk_container_image=worker:1]"
    more = (beam, "pipeline_root=gs://bucket/runs")
    spec, kubernetes = load(compiled("sample", *VERTEX, *(f"--set={one}" for one in more)))
    assert not kubernetes
    arguments = container(spec, "Labeler")["args"]
    assert [word for word in arguments if "_image" in word] == ["--sdk_container_image=worker:1"]
    assert not any(argument.startswith("--path") for argument in arguments)
    assert settings(spec, "Pusher")["serving"] == "/gcs/bucket/textmill/serving"
    job = {"pipelineSpec": spec, "runtimeConfig": {"gcsOutputDirectory": "gs://bucket/runs"}}
    builder = PipelineRuntimeConfigBuilder.from_job_spec_json(job)
    builder.update_runtime_parameters({"limit": 10})
    assert builder.build()["parameterValues"] == {"limit": 10}


def test_an_earlier_compiled_file_is_replaced(compiled):
    file = compiled("sample")
    compiled("other.csv", "--output", file)
    assert "other.csv" in file.read_text()


def test_users_text_is_never_a_placeholder(compiled):
    text = "{{{workflow.name}} \\{{$}} costs $(HOME) $$ 'é'"
    file = compiled("sample", "--text", text, "--set", f"gate.must_pass={json.dumps({text: 'a'})}")
    spec, _ = load(file)
    assert settings(spec, "ExampleGen")["data"]["text"] == [text]
    assert settings(spec, "Evaluator")["gate"]["must_pass"] == {text: "a"}
    tasks = json.dumps(spec["root"])
    assert "{{" not in tasks and "$" not in tasks


def test_a_confusion_matrix_has_a_row_for_each_true_class_unless_it_is_huge():
    matrix = display.confusion([["a", "a", 5], ["a", "b", 2]])["confusionMatrix"]
    assert matrix["rows"] == [{"row": [5, 2]}, {"row": [0, 0]}]
    assert display.confusion([[str(n), str(n), 1] for n in range(display.MAX_CLASSES + 1)]) == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the DATA"),
        (["$(HOME).csv"], "DATA holds `$(`"),
        (["sample", "--image", "my image"], "'my image' is not an image"),
        (["sample", "--output", "pipeline.json"], "NAME.yaml"),
        (["sample", "--output", "missing/pipeline.yaml"], "There is no folder missing"),
        (["sample", "--config", "config.yaml", "--output", "config.yaml"], "would be lost"),
        (["sample", "--output", "config.yaml"], "would be lost"),
        (["sample", "--target", "vertex"], "kubeflow.folder=/gcs/"),
        (["sample", *VERTEX, "--set", "pipeline_root=s3://b"], "must start with gs://"),
        (["sample", "--set", "pipeline_root=/mnt/runs"], "must start with minio://"),
        (["sample", "--set", "beam=[--runner=FlinkRunner]"], "cannot reach the artifacts"),
        (["sample", *VERTEX, "--set", "beam=[--runner=DataflowRunner]"], "--target worker"),
        (["sample", "--set", "beam=[--runner, FlinkRunner]"], "as --NAME=VALUE"),
        (["sample", "--set", "kubeflow.name=My_Model"], "`kubeflow.name` cannot be 'My_Model'"),
        (["sample", "--set", "kubeflow.folder=data"], "give an absolute path"),
        (["sample", "--set", "kubeflow.training.gpu=1"], "Did you mean `kubeflow.training.gpus`"),
    ],
)
def test_mistakes_are_explained(textmill, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text("force: true")
    status, _, errors = textmill(
        "kubeflow", "compile", "--image", "textmill:1", "--output", "pipeline.yaml", *arguments
    )
    assert status == 2 and message in errors
    assert [file.name for file in tmp_path.iterdir()] == ["config.yaml"]
