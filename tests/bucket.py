"""A stand-in for a bucket: a local folder as file://bucket/PATH, reached as gs:// is.

etils hands its paths to TensorFlow's GFile, and Python's own `open` cannot see them.
"""

import io

import tensorflow as tf
from apache_beam.io.filesystem import CompressionTypes, FileMetadata, FileSystem
from etils.epath import backend, gpath, register

gfile = tf.io.gfile


def teach_etils(monkeypatch):
    monkeypatch.setattr(gpath, "_URI_PREFIXES", (*gpath._URI_PREFIXES, "file://"))
    monkeypatch.setattr(gpath, "_URI_SCHEMES", gpath._URI_SCHEMES | {"file"})
    monkeypatch.setitem(gpath._URI_MAP_ROOT, "file://", "/file/")
    monkeypatch.setitem(gpath._PREFIX_TO_BACKEND, "file", backend.tf_backend)
    monkeypatch.setitem(register._URI_PREFIXES_TO_CLS, "file://", gpath.PosixGPath)


class _Upload(io.BytesIO):
    def __init__(self, path):
        super().__init__()
        self._path = path

    def close(self):
        if not self.closed:
            with gfile.GFile(self._path, "wb") as file:
                file.write(self.getvalue())
        super().close()


class BucketFileSystem(FileSystem):
    """Beam has a client of its own for each scheme, and finds this one as a subclass."""

    @classmethod
    def scheme(cls):
        return "file"

    def join(self, basepath, *paths):
        return "/".join([basepath.rstrip("/"), *paths])

    def split(self, path):
        return path.rpartition("/")[::2]

    def mkdirs(self, path):
        """A bucket has no folders."""

    def has_dirs(self):
        return False

    def _list(self, dir_or_prefix):
        for folder, _, names in gfile.walk(dir_or_prefix.rpartition("/")[0]):
            paths = (f"{folder}/{name}" for name in names)
            yield from (self.metadata(path) for path in paths if path.startswith(dir_or_prefix))

    def create(self, path, mime_type=None, compression_type=CompressionTypes.AUTO):
        gfile.makedirs(self.split(path)[0])
        return _Upload(path)

    def open(self, path, mime_type=None, compression_type=CompressionTypes.AUTO):
        with gfile.GFile(path, "rb") as file:
            return io.BytesIO(file.read())

    def copy(self, source_file_names, destination_file_names):
        for source, target in zip(source_file_names, destination_file_names, strict=True):
            gfile.makedirs(self.split(target)[0])
            gfile.copy(source, target, overwrite=True)

    def rename(self, source_file_names, destination_file_names):
        self.copy(source_file_names, destination_file_names)
        self.delete(source_file_names)

    def exists(self, path):
        return gfile.exists(path) and not gfile.isdir(path)

    def size(self, path):
        return gfile.stat(path).length

    def last_updated(self, path):
        return 0.0

    def checksum(self, path):
        return str(self.size(path))

    def metadata(self, path):
        return FileMetadata(path, self.size(path))

    def delete(self, paths):
        for path in (path.rstrip("/") for path in paths):
            (gfile.rmtree if gfile.isdir(path) else gfile.remove)(path)
