"""Small BERT and XLM-R models with random weights, saved as transformers saves them."""

import json
import string

import numpy as np
from made_up import FILLER, TOPICS
from safetensors.numpy import save_file

WIDTH, LAYERS, HEADS, POSITIONS = 32, 3, 4, 40
WORDS = sorted(
    {word for text in (*TOPICS.values(), FILLER) for word in text.split() if word.isalpha()}
)
_FLAGS = {
    "single_word": False,
    "lstrip": False,
    "rstrip": False,
    "normalized": False,
    "special": True,
}


def wordpiece():
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *string.punctuation, *string.ascii_lowercase]
    pieces += [*(f"##{x}" for x in (*string.ascii_lowercase, "ing", "ed")), "宕", "机", "😍"]
    pieces = dict.fromkeys([*pieces, *filter(str.isascii, WORDS), "ecole"])
    cleaning = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None}
    return {
        "version": "1.0",
        "added_tokens": [{"id": n, "content": x, **_FLAGS} for n, x in enumerate(list(pieces)[:4])],
        "normalizer": {"type": "BertNormalizer", **cleaning, "lowercase": True},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 20,
            "vocab": {piece: number for number, piece in enumerate(pieces)},
        },
    }


def unigram():
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    parts = [word[start : start + size] for word in WORDS for start in (0, 2) for size in (2, 3, 4)]
    pieces = ["▁", *string.ascii_letters, *"é宕.!", *(f"▁{word}" for word in WORDS[::2]), *parts]
    scores = np.random.default_rng(0).uniform(-12, -4, len(pieces)).tolist()
    vocabulary = {piece: score for piece, score in zip(pieces, scores, strict=True) if piece}
    metaspace = {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True}
    return {
        "version": "1.0",
        "added_tokens": [{"id": n, "content": x, **_FLAGS} for n, x in enumerate(special)],
        "normalizer": {"type": "NFKC"},
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [{"type": "WhitespaceSplit"}, metaspace],
        },
        "post_processor": {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2]},
        "model": {
            "type": "Unigram",
            "unk_id": 3,
            "vocab": [*([x, 0.0] for x in special), *vocabulary.items()],
        },
    }


def save(folder, kind="bert", seed=0):
    tokeniser = wordpiece() if kind == "bert" else unigram()
    random = np.random.default_rng(seed)
    weights = {
        "embeddings.word_embeddings.weight": random.normal(
            0, 1, (len(tokeniser["model"]["vocab"]), WIDTH)
        ),
        "embeddings.position_embeddings.weight": random.normal(0, 0.1, (POSITIONS, WIDTH)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.1, (2, WIDTH)),
    }
    norms = ["embeddings.LayerNorm"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
        shapes = {f"attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
        shapes |= {"attention.output.dense": (WIDTH, WIDTH), "intermediate.dense": (64, WIDTH)}
        for name, shape in (shapes | {"output.dense": (WIDTH, 64)}).items():
            weights[f"{layer}.{name}.weight"] = random.normal(0, 0.1, shape)
            weights[f"{layer}.{name}.bias"] = random.normal(0, 0.1, shape[0])
    for name in norms:
        weights[f"{name}.weight"] = random.normal(1, 0.1, WIDTH)
        weights[f"{name}.bias"] = random.normal(0, 0.1, WIDTH)
    config = {"model_type": kind, "hidden_act": "gelu", "layer_norm_eps": 1e-5, "pad_token_id": 1}
    config |= {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS}

    folder.mkdir(parents=True, exist_ok=True)
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokeniser))
    (folder / "README.md").write_text("---\nlicense: cc0-1.0\n---\n")
    return folder
