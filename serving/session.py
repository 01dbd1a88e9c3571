"""Runs a SavedModel through TensorFlow's C API, with the loader that TF Serving uses.

Importing TensorFlow's Python takes longer than classifying a hundred thousand texts.
"""

import ctypes as c
import itertools
import math
import os
import weakref
from collections.abc import Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.compat.proto.config_pb2 import ConfigProto
from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef

from ..modules.errors import InputError

_STRING = 7
# By their numbers in TF_DataType.
_NUMPY_TYPES = {1: np.float32, 10: np.bool_}
_STRING_BYTES = 24  # sizeof(TF_TString)
_CELL = np.dtype((np.void, _STRING_BYTES))
_P, _SIZE, _INT = c.c_void_p, c.c_size_t, c.c_int


class _Output(c.Structure):
    _fields_ = (("operation", _P), ("index", _INT))


class _Buffer(c.Structure):
    _fields_ = (("data", _P), ("length", _SIZE))


# Each function's result, then its arguments.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "NewStatus": (_P,),
    "GetCode": (_INT, _P),
    "Message": (c.c_char_p, _P),
    "DeleteStatus": (None, _P),
    "NewBuffer": (c.POINTER(_Buffer),),
    "DeleteBuffer": (None, _P),
    "NewGraph": (_P,),
    "GraphOperationByName": (_P, _P, c.c_char_p),
    "DeleteGraph": (None, _P),
    "NewSessionOptions": (_P,),
    "SetConfig": (None, _P, c.c_char_p, _SIZE, _P),
    "DeleteSessionOptions": (None, _P),
    "LoadSessionFromSavedModel": (_P, _P, _P, c.c_char_p, _P, _INT, _P, _P, _P),
    "SessionRun": (None, _P, _P, _P, _P, _INT, _P, _P, _INT, _P, _INT, _P, _P),
    "DeleteSession": (None, _P, _P),
    "AllocateTensor": (_P, _INT, _P, _INT, _SIZE),
    "TensorType": (_INT, _P),
    "NumDims": (_INT, _P),
    "Dim": (c.c_int64, _P, _INT),
    "TensorData": (_P, _P),
    "TensorByteSize": (_SIZE, _P),
    "DeleteTensor": (None, _P),
    "StringAssignView": (None, _P, c.c_char_p, _SIZE),
    "StringGetDataPointer": (_P, _P),
    "StringGetSize": (_SIZE, _P),
}
_text_at = c.PYFUNCTYPE(c.py_object, _P, _SIZE)(("PyUnicode_FromStringAndSize", c.pythonapi))
# Only these let other threads run: taking the GIL back costs more than the rest do.
_SLOW = ("LoadSessionFromSavedModel", "SessionRun")


def library_path() -> str:
    folder = Path(str(find_spec("tensorflow").origin)).parent  # type: ignore[union-attr]
    return str(next(folder.glob("libtensorflow_cc.*2*")))


@cache
def _tf(name: str) -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    function = getattr((c.CDLL if name in _SLOW else c.PyDLL)(library_path()), f"TF_{name}")
    function.restype, function.argtypes = _FUNCTIONS[name][0], _FUNCTIONS[name][1:]
    return function


def _checked(name: str, *arguments: Any) -> Any:
    status = _tf("NewStatus")()
    try:
        result = _tf(name)(*arguments, status)
        if _tf("GetCode")(status):
            raise RuntimeError(_tf("Message")(status).decode(errors="replace"))
        return result
    finally:
        _tf("DeleteStatus")(status)


class Session:
    """A loaded model. Several threads may run it at once."""

    def __init__(
        self, folder: str, *, is_cascade: bool = False, has_small_ops: bool = False
    ) -> None:
        self._graph, options = _tf("NewGraph")(), _tf("NewSessionOptions")()
        description = _tf("NewBuffer")()
        weakref.finalize(self, _tf("DeleteGraph"), self._graph).atexit = False
        try:
            config = _config(is_cascade=is_cascade, has_small_ops=has_small_ops)
            _checked("SetConfig", options, config, len(config))
            tags = (c.c_char_p * 1)(b"serve")
            arguments = (options, None, os.fsencode(folder), tags, 1, self._graph, description)
            self._session = _checked("LoadSessionFromSavedModel", *arguments)
            self.signatures = _signatures(description.contents)
        except RuntimeError as error:
            raise InputError(f"TensorFlow cannot load {folder}: {error}") from error
        finally:
            _tf("DeleteSessionOptions")(options)
            _tf("DeleteBuffer")(description)
        self._find = cache(partial(_tensors_named, self._graph))
        weakref.finalize(self, _checked, "DeleteSession", self._session).atexit = False

    def run(self, feed: str, strings: Sequence[bytes], fetches: Sequence[str]) -> list[np.ndarray]:
        """Feeds a vector of strings to the tensor named `feed`, and returns the named tensors."""
        count = len(fetches)
        source, wanted = self._find(feed), self._find(*fetches)
        fed, results = (_P * 1)(_string_tensor(strings)), (_P * count)()
        try:
            inputs, outputs = (source, fed, 1), (wanted, results, count)
            _checked("SessionRun", self._session, None, *inputs, *outputs, None, 0, None)
            return list(map(_array, results))
        finally:
            for tensor in filter(None, (*fed, *results)):
                _tf("DeleteTensor")(tensor)


def _tensors_named(graph: int, *names: str) -> c.Array[_Output]:
    def find(name: str) -> _Output:
        operation, index = name.split(":")
        return _Output(_tf("GraphOperationByName")(graph, operation.encode()), int(index))

    return (_Output * len(names))(*map(find, names))


def _config(*, is_cascade: bool, has_small_ops: bool) -> bytes:
    # Ops run on the calling thread, and a GPU's memory is not all taken.
    config = ConfigProto(inter_op_parallelism_threads=-1, gpu_options={"allow_growth": True})
    if has_small_ops:
        # Sharing such an op among threads only adds waiting. Whole batches are shared instead.
        config.intra_op_parallelism_threads = 1
    passes = config.graph_options.rewrite_options
    # Both are slow to run and make no model here faster. The first also prints many warnings.
    passes.memory_optimization, passes.disable_tfg_optimizer = passes.NO_MEM_OPT, True
    if is_cascade:
        # On its large graph these passes take a second or two, and make it no faster.
        passes.meta_optimizer_iterations = passes.ONE
        passes.constant_folding = passes.arithmetic_optimization = passes.OFF
        passes.shape_optimization = passes.loop_optimization = passes.layout_optimizer = passes.OFF
    return config.SerializeToString()


def _signatures(description: _Buffer) -> dict[str, Any]:
    """Read with TensorBoard's copy of the protos, since TensorFlow's would import all of it."""
    whole = MetaGraphDef.FromString(c.string_at(description.data, description.length))
    # Copied, so that the graph beside them can be freed.
    return dict(MetaGraphDef(signature_def=whole.signature_def).signature_def)


def _string_tensor(strings: Sequence[bytes]) -> int:
    """It only points at `strings`, which must outlive it."""
    size, point = _STRING_BYTES * len(strings), _tf("StringAssignView")
    tensor = _tf("AllocateTensor")(_STRING, (c.c_int64 * 1)(len(strings)), 1, size)
    if strings:
        start = _tf("TensorData")(tensor)
        c.memset(start, 0, size)  # Zeros are empty strings.
        cells = range(start, start + size, _STRING_BYTES)
        list(map(point, cells, strings, map(len, strings)))  # Faster than a loop.
    return tensor


def _array(tensor: int) -> np.ndarray:
    shape = [_tf("Dim")(tensor, axis) for axis in range(_tf("NumDims")(tensor))]
    start, size = _tf("TensorData")(tensor) or 0, _tf("TensorByteSize")(tensor)
    if (kind := _tf("TensorType")(tensor)) != _STRING:
        return np.frombuffer(bytearray(c.string_at(start, size)), _NUMPY_TYPES[kind]).reshape(shape)
    # Answers repeat a few class names, so each different cell is read only once.
    cells = np.frombuffer(c.string_at(start, _STRING_BYTES * math.prod(shape)), _CELL).tolist()
    addresses = dict(zip(cells, itertools.count(start, _STRING_BYTES), strict=False))
    starts = map(_tf("StringGetDataPointer"), addresses.values())
    sizes = map(_tf("StringGetSize"), addresses.values())
    strings = dict(zip(addresses, map(_text_at, starts, sizes), strict=True))
    return np.array(list(map(strings.get, cells)), object).reshape(shape)
