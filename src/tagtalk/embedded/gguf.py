"""Converts a SmolLM or BERT checkpoint to the GGUF file that llama.cpp loads, without torch."""

import json
import math
import re
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Literal

import gguf
import ml_dtypes  # noqa: F401  (importing it teaches numpy bfloat16, the checkpoints' type)
import numpy as np
from safetensors import SafetensorError, safe_open

from tagtalk.domain.errors import TagtalkError

Quantization = Literal["Q8_0", "Q4_0"]
# By architecture, llama.cpp's name for the way that the tokenizer cuts text into words.
_WORD_SPLITTERS = {"llama": "smollm", "smollm3": "llama-bpe"}
_ENCODER = "bert"

# The checkpoint's own template drops tools without a word. The call syntax here is the one that
# the model was trained on.
CHAT_TEMPLATE = """
{%- set has_system = messages[0].role == 'system' -%}
{%- if has_system or tools -%}
    {{- '<|im_start|>system\\n' + (messages[0].content if has_system else '') -}}
    {%- if tools -%}
        {{- '\\n\\nYou have access to the following tools:\\n<tools>' -}}
        {{- tools | tojson -}}
        {{- '</tools>\\n\\nTo use tools, reply in this format and with no other text:\\n' -}}
        {{- '<tool_call>[{"name": "tool_name", "arguments": {"key": "value"}}]</tool_call>' -}}
    {%- endif -%}
    {{- '<|im_end|>\\n' -}}
{%- endif -%}
{%- for message in (messages[1:] if has_system else messages) -%}
    {%- if message.role == 'tool' -%}
        {{- '<|im_start|>user\\nThe tool returned: ' + message.content -}}
    {%- else -%}
        {{- '<|im_start|>' + message.role + '\\n' + (message.content or '') -}}
    {%- endif -%}
    {%- if message.tool_calls -%}
        {{- '<tool_call>[' -}}
        {%- for call in message.tool_calls -%}
            {%- set arguments = call.function.arguments -%}
            {{- '{"name": "' + call.function.name + '", "arguments": ' -}}
            {{- arguments if arguments is string else arguments | tojson -}}
            {{- '}' if loop.last else '}, ' -}}
        {%- endfor -%}
        {{- ']</tool_call>' -}}
    {%- endif -%}
    {{- '<|im_end|>\\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}
    {{- '<|im_start|>assistant\\n' -}}
{%- endif -%}
""".strip()


def convert(
    folder: Path,
    target: Path,
    quantization: Quantization = "Q8_0",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Write `target` from the config.json, tokenizer.json and safetensors files in `folder`.

    It holds one tensor in memory at a time. `progress` is given tensors done and their number.
    """
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] not in (*_WORD_SPLITTERS, _ENCODER) or config.get("rope_scaling"):
            raise ValueError("its architecture is not known")
        tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        with ExitStack() as stack:
            writer = stack.enter_context(closing(gguf.GGUFWriter(target, config["model_type"])))
            _describe_model(writer, config, quantization)
            describe = _describe_encoder if config["model_type"] == _ENCODER else _describe_decoder
            describe(writer, config, tokenizer)
            shards: dict[str, Any] = {}  # the open file that holds each tensor
            for file in sorted(folder.glob("*.safetensors")):
                shard = stack.enter_context(safe_open(file, framework="numpy"))
                shards |= dict.fromkeys(shard.keys(), shard)
            # An encoder's meaning is the mean of its tokens, which needs neither of these.
            shards = {k: v for k, v in shards.items() if not re.search("pooler|position_ids", k)}
            if not shards:
                raise ValueError("it has no weights")
            _write_tensors(writer, shards, config, quantization, progress)
    except (FileNotFoundError, KeyError, ValueError, SafetensorError) as error:
        raise TagtalkError(
            f"Cannot convert the model in {folder}: {error}. It must be a whole checkpoint."
        ) from error


def _describe_model(
    writer: gguf.GGUFWriter, config: dict[str, Any], quantization: Quantization
) -> None:
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantization}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])


def _describe_encoder(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]
) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens, kinds = sorted(vocabulary, key=vocabulary.get), gguf.TokenType
    writer.add_tokenizer_model("bert")
    # The checkpoint marks a piece that goes on with a word; llama.cpp marks one that starts it.
    writer.add_token_list(
        [t if t in special else t[2:] if t.startswith("##") else f"▁{t}" for t in tokens]
    )
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_bos_token_id(vocabulary["[CLS]"])
    writer.add_sep_token_id(vocabulary["[SEP]"])
    writer.add_unk_token_id(vocabulary["[UNK]"])


def _describe_decoder(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]
) -> None:
    writer.add_name("SmolLM")
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | added
    merges = [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_WORD_SPLITTERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(CHAT_TEMPLATE)


def _write_tensors(
    writer: gguf.GGUFWriter,
    shards: dict[str, Any],
    config: dict[str, Any],
    quantization: Quantization,
    progress: Callable[[int, int], None],
) -> None:
    family = gguf.MODEL_ARCH.BERT if config["model_type"] == _ENCODER else gguf.MODEL_ARCH.LLAMA
    gguf_names = gguf.get_tensor_name_map(family, config["num_hidden_layers"])
    kinds = dict.fromkeys(shards, gguf.GGMLQuantizationType[quantization])
    for name in kinds:
        shape = shards[name].get_slice(name).get_shape()
        if len(shape) == 1 or re.search("(position|type)_embeddings", name):
            kinds[name] = gguf.GGMLQuantizationType.F32
        elif "embed_tokens" in name:  # it is also the output layer, which four bits would harm
            kinds[name] = gguf.GGMLQuantizationType.Q8_0
        if (renamed := gguf_names.get_name(name, try_suffixes=[".weight", ".bias"])) is None:
            raise ValueError(f"the tensor {name} is not known")
        size = math.prod(gguf.quant_shape_to_byte_shape(shape, kinds[name]))
        writer.add_tensor_info(renamed, shape, np.dtype(np.float32), size, kinds[name])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for done, (name, kind) in enumerate(kinds.items(), start=1):
        tensor = shards[name].get_tensor(name).astype(np.float32)
        if "q_proj" in name:
            tensor = _interleave(tensor, config["num_attention_heads"])
        elif "k_proj" in name:
            tensor = _interleave(tensor, config["num_key_value_heads"])
        writer.write_tensor_data(gguf.quantize(tensor, kind))
        progress(done, len(kinds))


def _interleave(tensor: Any, heads: int) -> Any:
    """The checkpoint rotates a head's first half with its second; llama.cpp rotates neighbours."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
