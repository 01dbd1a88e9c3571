import pytest
from textmill.cli.main import execute


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """`compiled(*arguments)` is the file that `textmill kubeflow compile` writes."""

    def compile_(*arguments):
        file = tmp_path_factory.mktemp("compiled") / "pipeline.yaml"
        command = ["kubeflow", "compile", "--image", "textmill:1", "--output", file, *arguments]
        assert execute([str(word) for word in command]) == 0
        return file

    return compile_
