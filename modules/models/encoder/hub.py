"""Finds an encoder's files, in a folder or on the Hugging Face hub, and reads what they say.

Only JSON and safetensors are ever fetched: no pickle is opened, and no model's code is run.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...digests import file_digest
from ...errors import InputError
from ...evaluation.card import Provenance
from ...terminal import Bar, say

CONFIG, TOKENISER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
_POOLING, _PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
_CASE, _README = "sentence_bert_config.json", "README.md"
FILES = [CONFIG, TOKENISER, WEIGHTS, _POOLING, _PROMPTS, _CASE, _README]
_SECONDS_TO_ANSWER = 10


class Unavailable(InputError):
    """The hub did not give the encoder. Another run may get it."""

    # Whether the hub answered that there is no such model, or none for this user.
    refused = False


@dataclass(frozen=True)
class Pretrained:
    name: str
    folder: Path
    revision: str

    def read(self, file: str) -> dict[str, Any]:
        """One of its JSON files. Those that it need not have are then empty."""
        path = self.folder / file
        try:
            return dict(json.loads(path.read_bytes())) if path.exists() else {}
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is not the JSON of an encoder: {error}") from error

    @property
    def provenance(self) -> Provenance:
        readme = self.folder / _README
        front = readme.read_text("utf-8", "replace") if readme.exists() else ""
        licence = re.search(r"^license: *['\"]?([\w.+-]+)", front, re.MULTILINE)
        return {"name": self.name, "revision": self.revision, "licence": licence and licence[1]}

    @property
    def pooling(self) -> str:
        """`cls`, `max` or `mean`. A model that names none was not made for whole sentences."""
        said = self.read(_POOLING)
        for mode, key in (("cls", "pooling_mode_cls_token"), ("max", "pooling_mode_max_tokens")):
            if said.get(key) or said.get("pooling_mode") == mode:
                return mode
        return "mean"

    @property
    def prefix(self) -> str:
        """What the model expects before a text that is to be classified."""
        said = self.read(_PROMPTS)
        prompts = {name.lower(): text for name, text in (said.get("prompts") or {}).items()}
        for name in ("classification", str(said.get("default_prompt_name")).lower()):
            if name in prompts:
                return prompts[name]
        # The E5 models ask for theirs only in their README.
        return "query: " if re.search(r"(^|[-_])e5($|[-_@])", Path(self.name).name.lower()) else ""

    @property
    def lower_cases(self) -> bool:
        """Whether it does so before its tokeniser, which may do so too."""
        return bool(self.read(_CASE).get("do_lower_case"))


def folder_named(name: str) -> Path | None:
    """A folder comes before a model of the same name on the hub."""
    return folder if (folder := Path(name).expanduser()).is_dir() else None


def checked_name(name: str) -> str:
    """For a setting. Raises ValueError unless it is a folder, or could be a name on the hub."""
    part = r"\w([\w.-]*\w)?"
    if not folder_named(name) and not re.fullmatch(rf"({part}/)?{part}(@\S+)?", name):
        raise ValueError("it is no folder, nor a name on the hub such as intfloat/e5-small-v2")
    return name


def find(name: str, revision: str | None = None) -> Pretrained:
    """`revision` is one that was found before. The hub is asked only for what is not cached."""
    repository, _, pinned = name.partition("@")
    local = folder_named(name)
    folder = local or _snapshot(repository, revision or pinned or None)
    for file in (CONFIG, TOKENISER, WEIGHTS):
        if not (folder / file).is_file():
            raise InputError(
                f"The encoder {name} has no {file}. It needs {CONFIG}, {TOKENISER} and {WEIGHTS}, "
                "as transformers' `save_pretrained` writes them. Pickled weights are not read."
            )
    return Pretrained(name, folder, revision or (_hash_of(local) if local else folder.name))


def _snapshot(name: str, revision: str | None) -> Path:
    import huggingface_hub as hub
    from httpx2 import HTTPError
    from huggingface_hub.errors import HfHubHTTPError

    wanted: dict[str, Any] = {"repo_id": name, "revision": revision, "allow_patterns": FILES}
    try:
        cached = Path(hub.snapshot_download(**wanted, local_files_only=True))
        if all((cached / file).exists() for file in (CONFIG, TOKENISER, WEIGHTS)):
            return cached
    except OSError:
        pass
    try:
        # The download would wait for minutes on a network that drops its packets.
        hub.model_info(name, revision=revision, timeout=_SECONDS_TO_ANSWER)
        say(f"Downloading {name}")
        return Path(hub.snapshot_download(**wanted, tqdm_class=Bar))
    except (OSError, HTTPError) as error:
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        failure = Unavailable(f"The encoder {name} could not be downloaded ({cause}).")
        failure.refused = isinstance(error, HfHubHTTPError) and error.response.status_code in (
            401,
            403,
            404,
        )
        raise failure from error


def _hash_of(folder: Path) -> str:
    digests = map(file_digest, filter(Path.is_file, (folder / file for file in FILES)))
    return hashlib.sha256(bytes.fromhex("".join(digests))).hexdigest()[:40]
