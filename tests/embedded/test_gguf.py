"""The converter, on a tiny checkpoint. tests/agent/test_real_servers.py runs a converted model."""

import json

import gguf
import jinja2
import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from tagtalk.domain.errors import TagtalkError
from tagtalk.embedded.gguf import CHAT_TEMPLATE, convert

CONFIG = {
    "model_type": "llama",
    "vocab_size": 4,
    "max_position_embeddings": 128,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10_000,
    "bos_token_id": 0,
    "eos_token_id": 0,
}
TOKENIZER = {
    "model": {"vocab": {"ab": 3, "<|im_end|>": 0, "a": 1, "b": 2}, "merges": ["a b"]},
    "added_tokens": [{"content": "<|im_end|>", "id": 0, "special": True}],
}


def write_checkpoint(folder):
    """Every row of every matrix is filled with its own number."""

    def rows(count):
        return np.repeat(np.arange(count)[:, None], 32, axis=1).astype(ml_dtypes.bfloat16)

    tensors = {
        "model.embed_tokens.weight": rows(4),
        "model.norm.weight": np.full(32, 1.5, ml_dtypes.bfloat16),
        "model.layers.0.self_attn.q_proj.weight": rows(32),
        "model.layers.0.self_attn.k_proj.weight": rows(16),
        "model.layers.0.self_attn.v_proj.weight": rows(16),
    }
    save_file(tensors, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG))
    (folder / "tokenizer.json").write_text(json.dumps(TOKENIZER))


@pytest.mark.parametrize("quantization", ["Q8_0", "Q4_0"])
def test_tensors_and_tokens_arrive_in_llama_cpp_order(tmp_path, quantization):
    write_checkpoint(tmp_path)
    progress = []
    convert(tmp_path, tmp_path / "m.gguf", quantization, lambda *done: progress.append(done))

    reader = gguf.GGUFReader(tmp_path / "m.gguf")
    kinds = {tensor.name: tensor.tensor_type.name for tensor in reader.tensors}
    values = {t.name: gguf.dequantize(t.data, t.tensor_type) for t in reader.tensors}
    rows = {name: values[f"blk.0.attn_{name}.weight"][:, 0].round().tolist() for name in "qkv"}
    assert rows["q"][:16] == rows["k"] == [0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15]
    assert rows["v"] == list(range(16))
    assert values["output_norm.weight"].tolist() == [1.5] * 32
    assert (kinds["output_norm.weight"], kinds["token_embd.weight"]) == ("F32", "Q8_0")
    assert kinds["blk.0.attn_v.weight"] == quantization
    assert reader.fields["tokenizer.ggml.tokens"].contents() == ["<|im_end|>", "a", "b", "ab"]
    assert reader.fields["tokenizer.ggml.token_type"].contents() == [3, 1, 1, 1]
    assert progress[-1] == (5, 5)


def test_smollm3_has_several_files_and_another_form_of_tokenizer(tmp_path):
    write_checkpoint(tmp_path)
    save_file(
        {"model.layers.0.mlp.up_proj.weight": np.ones((64, 32), np.float32)},
        tmp_path / "more.safetensors",
    )
    tokenizer = {
        "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": [["a", "b"]]},
        "added_tokens": [{"content": "<|im_end|>", "id": 3, "special": True}],
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (tmp_path / "config.json").write_text(json.dumps(CONFIG | {"model_type": "smollm3"}))
    convert(tmp_path, tmp_path / "m.gguf")

    reader = gguf.GGUFReader(tmp_path / "m.gguf")
    assert len(reader.tensors) == 6
    assert reader.fields["general.architecture"].contents() == "smollm3"
    assert reader.fields["tokenizer.ggml.tokens"].contents() == ["a", "b", "ab", "<|im_end|>"]
    assert reader.fields["tokenizer.ggml.merges"].contents() == ["a b"]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("config.json", json.dumps(CONFIG | {"model_type": "gpt2"})),
        ("tokenizer.json", "{"),
        ("model.safetensors", "<html>"),
    ],
)
def test_another_or_a_damaged_checkpoint_is_refused(tmp_path, file, content):
    write_checkpoint(tmp_path)
    (tmp_path / file).write_text(content)
    with pytest.raises(TagtalkError, match="whole checkpoint"):
        convert(tmp_path, tmp_path / "m.gguf")


def test_the_template_shows_tools_calls_and_results():
    call = {"function": {"name": "stock", "arguments": {"item": "T-1"}}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "How many?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "6"},
    ]
    template = jinja2.Template(CHAT_TEMPLATE)
    text = template.render(messages=messages, tools=[{"name": "stock"}], add_generation_prompt=True)
    assert '<tools>[{"name": "stock"}]</tools>' in text
    assert '<tool_call>[{"name": "stock", "arguments": {"item": "T-1"}}]</tool_call>' in text
    assert text.endswith("The tool returned: 6<|im_end|>\n<|im_start|>assistant\n")
    assert template.render(messages=messages[:2]) == (
        "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nHow many?<|im_end|>\n"
    )
