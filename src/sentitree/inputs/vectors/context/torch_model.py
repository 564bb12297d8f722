"""Any encoder that transformers has, run by torch."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sentitree.core.errors import InputError
from sentitree.inputs.trees.treebank import Floats, Indices
from sentitree.inputs.vectors.context.bfloat16 import fast_products
from sentitree.inputs.vectors.context.library import (
    library_errors,
    read_config,
    read_model,
    read_tokenizer,
    unusable,
)
from sentitree.inputs.vectors.context.positions import most_tokens
from sentitree.inputs.vectors.context.subwords import Tokens


class TorchModel:
    def __init__(self, name: str, files: Mapping[str, Path], device: str, precision: str) -> None:
        config = read_config(name, files["config.json"])
        self._name, self._files, self._device, self._precision = name, files, device, precision
        self._tokenizer = read_tokenizer(name, files)
        with library_errors(name):
            self.depth: int = config.num_hidden_layers
            self.width: int = config.hidden_size
            if len(self._tokenizer) > config.vocab_size:
                raise InputError(
                    f"{name}: the tokenizer has {len(self._tokenizer):,} tokens and the model "
                    f"{config.vocab_size:,}; take all files from the same model"
                )
            self.positions: int = self._tokenizer.model_max_length
            if hasattr(config, "max_position_embeddings"):
                self.positions = min(self.positions, most_tokens(config.to_dict()))

    def tokens(self, text: str) -> Tokens:
        found = self._tokenizer(
            text,
            return_offsets_mapping=True,
            return_special_tokens_mask=True,
            split_special_tokens=True,
            verbose=False,
        )
        return Tokens(found["input_ids"], found["offset_mapping"], found["special_tokens_mask"])

    def states(self, rows: Sequence[Indices], layers: Sequence[int]) -> Floats:
        import torch

        lengths = np.array([len(row) for row in rows])
        is_token = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(is_token.shape, self._tokenizer.pad_token_id or 0)
        ids[is_token] = np.concatenate(rows)
        model, products = self._model, fast_products(self._device, self._precision)
        with torch.inference_mode(), products, library_errors(self._name):
            hidden = model(
                input_ids=torch.as_tensor(ids, device=self._device),
                attention_mask=torch.as_tensor(is_token, dtype=torch.long, device=self._device),
                output_hidden_states=True,
            ).hidden_states
            if [each.shape for each in hidden] != (self.depth + 1) * [(*ids.shape, self.width)]:
                raise unusable(self._name, "its layers do not each give one state for every token")
            return torch.stack([hidden[layer] for layer in layers]).cpu().float().numpy()

    @cached_property
    def _model(self) -> Any:
        import torch

        if self._device == "cuda" and not torch.cuda.is_available():
            raise InputError.no_cuda(torch.__version__)
        return read_model(self._name, self._files, self._precision).to(self._device)
