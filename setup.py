"""Installs the six source folders under `textmill`: a top-level `kubeflow` would shadow its SDK."""

from setuptools import find_packages, setup

FOLDERS = ["cli", "kubeflow", "pipeline", "components", "serving", "modules"]
packages = find_packages(include=[*FOLDERS, *(f"{folder}.*" for folder in FOLDERS)])

setup(
    packages=[f"textmill.{package}" for package in packages],
    package_dir={f"textmill.{folder}": folder for folder in FOLDERS},
    package_data={"": ["*.html", "*.css", "*.js", "*.yaml", "*.txt", "py.typed"]},
)
