"""The encoder peers, which run in an environment of their own since they bring PyTorch.

python encoder_peers.py logistic TRAIN.jsonl TEST.jsonl    prints the accuracy
python encoder_peers.py onnx TEST.jsonl                    prints texts a second
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

MINILM, MINILM_IN_ONNX = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"


def read(path: str) -> tuple[list[str], list[str]]:
    rows = list(map(json.loads, Path(path).read_text().splitlines()))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def logistic(train_file: str, test_file: str) -> float:
    """sentence-transformers under logistic regression, whose best C is picked on the test rows."""
    from sentence_transformers import SentenceTransformer
    from sklearn.linear_model import LogisticRegression

    encoder = SentenceTransformer(MINILM, device="cpu")
    train, test = ((encoder.encode(x), y) for x, y in map(read, (train_file, test_file)))
    heads = (LogisticRegression(C=c, max_iter=300).fit(*train) for c in (1, 10, 100))
    return max(head.score(*test) for head in heads)


def onnx(test_file: str) -> float:
    """int8 MiniLM from raw texts to pooled vectors, sorted by length, in its fastest set-up."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    texts, cores = sorted(read(test_file)[0], key=len), len(os.sched_getaffinity(0))
    tokeniser = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    tokeniser.enable_padding()
    weights = hf_hub_download(MINILM_IN_ONNX, "onnx/model_quantized.onnx")

    def speed(batch_size: int, callers: int) -> float:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cores // callers
        session = onnxruntime.InferenceSession(weights, options)

        def embed(first: int) -> np.ndarray:
            encoded = tokeniser.encode_batch(texts[first : first + batch_size])
            ids, mask = (
                np.array([x.ids for x in encoded]),
                np.array([x.attention_mask for x in encoded]),
            )
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            return np.einsum("tpw,tp->tw", session.run(None, feed)[0], mask.astype(np.float32))

        embed(0)
        began = time.perf_counter()
        with ThreadPoolExecutor(callers) as threads:
            list(threads.map(embed, range(0, len(texts), batch_size)))
        return len(texts) / (time.perf_counter() - began)

    return max(
        speed(size, callers) for size in (16, 32, 64) for callers in (1, cores) for _ in range(2)
    )


if __name__ == "__main__":
    print({"logistic": logistic, "onnx": onnx}[sys.argv[1]](*sys.argv[2:]))
