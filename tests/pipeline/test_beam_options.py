import json
import subprocess
import sys
import tarfile
from importlib.metadata import metadata, version

import pytest
from packaging.specifiers import SpecifierSet
from textmill.modules import labelers
from textmill.pipeline import worker_package
from textmill.pipeline.beam_options import beam_options

# Imports all that a worker may be sent, and prints where the packed code was found.
WORKER = """
import importlib, json, pkgutil, sys, textmill.components, textmill.modules
for package in (textmill.components, textmill.modules):
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(found.name)
import shipped_rules
ours = ("textmill.", "tfx.", "shipped_")
print(json.dumps([m.__file__ for name, m in list(sys.modules.items()) if name.startswith(ours)]))
"""


@pytest.mark.slow
def test_the_workers_package_holds_all_that_they_import_and_pip_can_meet_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "shipped_rules.py").write_text("import psutil, shipped_words\nlabel = str")
    (tmp_path / "shipped_words").mkdir()
    (tmp_path / "shipped_words/__init__.py").write_text("open(__path__[0] + '/good.txt').close()")
    (tmp_path / "shipped_words/good.txt").write_text("good")
    files = labelers.files(labelers.LabelerSettings(name="shipped_rules.label"))
    with tarfile.open(worker_package.build(tmp_path, files)) as archive:
        archive.extractall(tmp_path / "source", filter="data")
    [source], built = (tmp_path / "source").iterdir(), tmp_path / "built"
    build = [sys.executable, "setup.py", "-q", "egg_info", "build", "--build-lib", built]
    subprocess.run(build, cwd=source, check=True)

    found = json.loads(subprocess.check_output([sys.executable, "-c", WORKER], cwd=built))
    assert [file for file in found if file and not file.startswith(str(built))] == []
    assert (built / "textmill/modules/report/report.html").exists()

    lines = (source / "code/textmill.egg-info/requires.txt").read_text().split()
    pins = dict(line.split("==") for line in lines)
    assert {"apache-beam", "tensorflow", "tfx-bsl", "psutil"} <= pins.keys()
    for name, release in pins.items():
        assert release == version(name)
        assert sys.version.split()[0] in SpecifierSet(metadata(name).get("Requires-Python") or "")


@pytest.mark.parametrize(
    ("given", "added"),
    [
        (("--runner=DataflowRunner", "--region=somewhere"), ["--extra_package=ours"]),
        (("--runner", "FlinkRunner"), ["--extra_package=ours"]),
        (("--runner=DataflowRunner", "--sdk_container_image=example/textmill"), []),
        (("--runner=DirectRunner",), ["--sdk_container_image=unused"]),
    ],
)
def test_only_remote_workers_without_an_image_get_the_package(given, added):
    assert sorted(beam_options(given, lambda: "ours")) == sorted([*given, *added])
