"""Runs SavedModels through the C++ loader that TF Serving uses, without TensorFlow's Python.

Reads from standard input a pickled {folder: [(input tensor, strings, {name: output tensor})]},
and writes to standard output the outputs of each call and the ops that the library knows.
"""

import ctypes as c
import pickle
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

FLOAT, STRING = 1, 7
STRING_BYTES = 24  # sizeof(TF_TString)
P = c.c_void_p


class Output(c.Structure):
    _fields_ = [("operation", P), ("index", c.c_int)]


class Buffer(c.Structure):
    _fields_ = [("data", P), ("length", c.c_size_t), ("deallocator", P)]


wheel = Path(find_spec("tensorflow").origin).parent
library = c.CDLL(str(next(wheel.glob("libtensorflow_cc.*2*"))))


def call(name, returns, *arguments):
    function = getattr(library, f"TF_{name}")
    function.restype = returns
    return function(*arguments)


def checked(name, returns, *arguments):
    status = P(call("NewStatus", P))
    result = call(name, returns, *arguments, status)
    if call("GetCode", c.c_int, status):
        sys.exit(f"TF_{name}: {call('Message', c.c_char_p, status).decode()}")
    return result


def string_tensor(values):
    shape, size = (c.c_int64 * 1)(len(values)), c.c_size_t(STRING_BYTES * len(values))
    tensor = P(call("AllocateTensor", P, STRING, shape, 1, size))
    for place, value in enumerate(values):
        cell = P(call("TensorData", P, tensor) + STRING_BYTES * place)
        call("StringInit", None, cell)
        call("StringCopy", None, cell, value, c.c_size_t(len(value)))
    return tensor


def array_of(tensor):
    shape = [call("Dim", c.c_int64, tensor, axis) for axis in range(call("NumDims", int, tensor))]
    data, count = call("TensorData", P, tensor), int(np.prod(shape))
    kind = call("TensorType", c.c_int, tensor)
    if kind == FLOAT:
        return np.frombuffer(c.string_at(data, 4 * count), np.float32).reshape(shape)
    assert kind == STRING
    cells = (P(data + STRING_BYTES * place) for place in range(count))
    strings = [
        c.string_at(call("StringGetDataPointer", P, cell), call("StringGetSize", c.c_size_t, cell))
        for cell in cells
    ]
    return np.array([string.decode() for string in strings], object).reshape(shape)


class Session:
    def __init__(self, folder):
        self.graph = P(call("NewGraph", P))
        options, tags = P(call("NewSessionOptions", P)), (c.c_char_p * 1)(b"serve")
        arguments = options, None, folder.encode(), tags, 1, self.graph, None
        self.session = P(checked("LoadSessionFromSavedModel", P, *arguments))

    def find(self, tensor):
        name, index = tensor.split(":")
        operation = call("GraphOperationByName", P, self.graph, name.encode())
        assert operation, f"the graph has no {name}"
        return Output(operation, int(index))

    def run(self, feed, values, fetches):
        count = len(fetches)
        results = (P * count)()
        inputs = c.byref(self.find(feed)), c.byref(string_tensor(values)), 1
        outputs = (Output * count)(*map(self.find, fetches.values())), results, count
        checked("SessionRun", None, self.session, None, *inputs, *outputs, None, 0, None)
        return {name: array_of(P(result)) for name, result in zip(fetches, results, strict=True)}


if __name__ == "__main__":
    answers = {}
    for folder, calls in pickle.load(sys.stdin.buffer).items():
        session = Session(folder)
        answers[folder] = [session.run(*arguments) for arguments in calls]
    ops = call("GetAllOpList", c.POINTER(Buffer)).contents
    assert "tensorflow" not in sys.modules
    pickle.dump((answers, c.string_at(ops.data, ops.length)), sys.stdout.buffer)
