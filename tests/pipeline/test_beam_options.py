import subprocess
import sys
import tarfile

from textmill.pipeline.beam_options import beam_options


def test_another_runner_gets_a_package_from_which_the_workers_code_imports(tmp_path):
    given = ("--runner=DataflowRunner", "--region=somewhere")
    *passed, package = beam_options(given, tmp_path)
    assert tuple(passed) == given
    with tarfile.open(package.removeprefix("--extra_package=")) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    [source] = (tmp_path / "source").iterdir()
    built = tmp_path / "built"
    subprocess.run(
        [sys.executable, "setup.py", "-q", "build", "--build-lib", built], cwd=source, check=True
    )
    program = "from textmill.modules.labelers import rows; print(rows.__file__)"
    assert subprocess.check_output(
        [sys.executable, "-c", program], cwd=built, text=True
    ).startswith(str(built))


def test_an_image_that_is_named_is_trusted_to_hold_the_package(tmp_path):
    given = ("--runner=DataflowRunner", "--sdk_container_image=example/textmill")
    assert beam_options(given, tmp_path) == list(given)
