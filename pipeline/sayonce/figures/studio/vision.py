"""A vision model that says what is in a picture."""

from functools import partial
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from sayonce.figures.alt_text import names_a_subject
from sayonce.figures.studio.devices import best_device, free_memory, precision
from sayonce.figures.studio.hardware import GIB
from sayonce.figures.studio.setup import Setup
from sayonce.runtime.hub import model_files, model_folder

_MOST_TOKENS = 48
_LEFT_FOR_PAINTING = 12 * GIB


class Describer:
    def __init__(self, setup: Setup) -> None:
        folder = model_folder(setup.alt_model, setup.cache, partial(model_files, pickles=True))
        # Any run may paint while it works, and MPS aborts if two threads use it.
        has_room = best_device() == "cuda" and free_memory("cuda") >= _LEFT_FOR_PAINTING
        self._device = "cuda" if has_room else "cpu"
        # Looking at tiles of the picture too takes nine times as long, and sees no more.
        self._processor: Any = AutoProcessor.from_pretrained(folder, do_image_splitting=False)
        model = AutoModelForImageTextToText.from_pretrained(folder, dtype=precision(self._device))
        self._model: Any = model.to(self._device)
        self._full_stop = self._processor.tokenizer.encode(".", add_special_tokens=False)[-1]

    def describe(self, image: Image.Image, question: str) -> str:
        content = [{"type": "image", "image": image}, {"type": "text", "text": question}]
        inputs = self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self._device, dtype=self._model.dtype)
        # Only the first sentence is used, unless all that it says is "This is a colour image."
        first = self._reply(inputs, self._full_stop)
        return first if names_a_subject(first) else self._reply(inputs)

    def _reply(self, inputs: Any, *stops: int) -> str:
        ends = torch.as_tensor(self._model.generation_config.eos_token_id).flatten().tolist()
        with torch.inference_mode():
            tokens = self._model.generate(
                **inputs,
                max_new_tokens=_MOST_TOKENS,
                do_sample=False,
                no_repeat_ngram_size=4,
                eos_token_id=[*ends, *stops],
            )
        reply = tokens[0, inputs["input_ids"].shape[1] :]
        return str(self._processor.decode(reply, skip_special_tokens=True)).strip()
