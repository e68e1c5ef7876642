"""Fits a LoRA to the accepted texts, and merges it into a model that can be embedded."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from peft import LoraConfig, get_peft_model
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    PrinterCallback,
    Trainer,
    TrainingArguments,
    set_seed,
)

from sayonce.errors import SayonceError
from sayonce.learning.chains import Chat
from sayonce.runtime.hub import model_folder

log = logging.getLogger(__name__)

FEWEST_CHATS = 5
_HELD_OUT = 5  # one in so many
_MAX_TOKENS = 2048
_NOT_LEARNED = -100


class Losses(NamedTuple):
    """On the held-out accepted texts."""

    before: float
    after: float
    trained: int
    held_out: int


def train(chats: Sequence[Chat], base: str, cache: Path, folder: Path, epochs: int) -> Losses:
    """The folder is written only if the held-out loss fell."""
    if len(chats) < FEWEST_CHATS:
        raise SayonceError(
            f"Training needs {FEWEST_CHATS} changed passages; there are {len(chats)}."
        )
    set_seed(0)
    source = model_folder(base, cache)
    tokenizer = AutoTokenizer.from_pretrained(source)
    if not tokenizer.chat_template:
        raise SayonceError(f"{base} has no chat template. Name a model that is tuned to chat.")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    shuffled = Random(0).sample(chats, len(chats))
    cut = len(chats) // _HELD_OUT
    held_out, learned = (_examples(part, tokenizer) for part in (shuffled[:cut], shuffled[cut:]))
    if not (held_out and learned):
        raise SayonceError(f"Too few of the changed passages fit in {_MAX_TOKENS} tokens.")
    adapter = LoraConfig(r=8, lora_alpha=16, lora_dropout=0.05, target_modules="all-linear")
    model = AutoModelForCausalLM.from_pretrained(source, dtype="float32")
    with tempfile.TemporaryDirectory() as scratch:
        trainer = Trainer(
            get_peft_model(model, adapter),
            _arguments(scratch, epochs),
            DataCollatorForSeq2Seq(tokenizer),
            learned,
            held_out,
        )
        trainer.remove_callback(PrinterCallback)
        before = trainer.evaluate()["eval_loss"]
        log.info("Held-out loss is %.3f. Training on %d passages...", before, len(chats) - cut)
        trainer.train()
        losses = Losses(before, trainer.evaluate()["eval_loss"], len(chats) - cut, cut)
    if losses.after < losses.before:
        partial = folder.with_name(f".{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        # Not bfloat16, which is too coarse to keep so small a change to the weights.
        trainer.model.merge_and_unload().half().save_pretrained(partial)
        tokenizer.save_pretrained(partial)
        partial.rename(folder)
    return losses


def _examples(chats: Sequence[Chat], tokenizer: Any) -> list[dict[str, list[int]]]:
    """Each chat teaches its accepted text twice: after the feedback, and as a first answer."""
    examples = []
    for chat in chats:
        for history in (chat[:-1], chat[:2]):
            prompt, whole = (
                tokenizer.apply_chat_template(
                    turns, add_generation_prompt=is_open, return_dict=False
                )
                for turns, is_open in ((history, True), ([*history, chat[-1]], False))
            )
            if len(whole) <= _MAX_TOKENS:
                labels = [_NOT_LEARNED] * len(prompt) + whole[len(prompt) :]
                examples.append({"input_ids": whole, "labels": labels})
    return examples


def _arguments(scratch: str, epochs: int) -> TrainingArguments:
    return TrainingArguments(
        scratch,
        num_train_epochs=epochs,
        learning_rate=3e-4,
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=2,
        label_names=["labels"],
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
