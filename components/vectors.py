"""Fills the cache of an encoder's vectors, which the Labeler and the Embedder share."""

from importlib.metadata import version
from typing import Any

from etils import epath
from tfx.dsl.components.base.base_beam_executor import BaseBeamExecutor

from ..modules.data import drafts, shard_jobs, shards
from ..modules.data.manifest import TEXT, digest
from ..modules.models.encoder import hub, transformer
from ..modules.models.encoder.reading import Reading
from ..modules.models.encoder.vector_cache import VectorCache, embed_shard

VECTORS = "vectors"


def filled_cache(
    executor: BaseBeamExecutor,
    reading: Reading,
    pretrained: hub.Pretrained,
    files: list[epath.Path],
    config: dict[str, Any],
) -> VectorCache:
    """Embeds, on Beam, the files' texts that it lacks."""
    # An encoder that cannot be used is refused here, in plain words, rather than on a worker.
    transformer.frozen(pretrained, reading)
    key = digest(reading, pretrained.revision, version("textmill"))
    scratch = epath.Path(executor._get_tmp_dir()) / key
    cache = VectorCache(epath.Path(config[VECTORS] or scratch) / key, shards.texts(files, TEXT))
    # Remote workers reach the pipeline's root, and may not reach the cache.
    target = cache.folder if config["local"] else scratch
    sources = cache.write_missing(shards.texts(files, TEXT), scratch)
    jobs = [(reading, pretrained.revision, source, target) for source in sources]
    title = f"embedding with {pretrained.name.rpartition('/')[2]}"
    pipeline = executor._make_beam_pipeline()
    shard_jobs.run(pipeline, embed_shard, jobs, scratch, title=title, rows=cache.missing_rows)
    for path in scratch.glob("*.npz"):
        drafts.write_whole(cache.folder / path.name, path.read_bytes())
    cache.refresh()
    return cache
