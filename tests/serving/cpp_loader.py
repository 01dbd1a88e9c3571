"""Runs SavedModels through the C++ loader that TF Serving uses, without TensorFlow's Python.

Reads from standard input a pickled {folder: [(input tensor, strings, {name: output tensor})]},
and writes to standard output the outputs of each call and the ops that the library knows.
"""

import ctypes as c
import pickle
import sys

from textmill.serving.session import Session, library_path


class Buffer(c.Structure):
    _fields_ = [("data", c.c_void_p), ("length", c.c_size_t)]


if __name__ == "__main__":
    answers = {}
    for folder, calls in pickle.load(sys.stdin.buffer).items():
        session = Session(folder)
        answers[folder] = [
            dict(zip(fetches, session.run(feed, values, list(fetches.values())), strict=True))
            for feed, values, fetches in calls
        ]
    all_ops = c.CDLL(library_path()).TF_GetAllOpList
    all_ops.restype = c.POINTER(Buffer)
    ops = all_ops().contents
    assert "tensorflow" not in sys.modules
    pickle.dump((answers, c.string_at(ops.data, ops.length)), sys.stdout.buffer)
