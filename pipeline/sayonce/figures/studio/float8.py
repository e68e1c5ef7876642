"""Linear layers in 8-bit floats: half the memory and, once compiled, less time. Pixels change."""

import torch
from torch import Tensor, nn

from sayonce.errors import SayonceError

_FLOAT8 = torch.float8_e4m3fn
_LARGEST = torch.finfo(_FLOAT8).max
_ALIGNMENT = 16  # the kernels take no other sizes
FIRST_CAPABILITY = (8, 9)


class Float8Linear(nn.Module):
    """With a scale for each token and each output, so that one outlier costs only its own row."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, scale = _quantised(linear.weight.detach())
        # Parameters, since offloading leaves buffers on the GPU.
        self.weight = nn.Parameter(weight, requires_grad=False)
        self.scale = nn.Parameter(scale.reshape(1, -1), requires_grad=False)
        self.bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        rows, scale = _quantised(inputs.flatten(0, -2))
        outputs = torch._scaled_mm(
            rows, self.weight.t(), scale, self.scale, out_dtype=inputs.dtype, use_fast_accum=True
        )
        outputs = outputs if self.bias is None else outputs + self.bias
        return outputs.unflatten(0, inputs.shape[:-1])  # type: ignore[no-any-return, no-untyped-call]


def use_float8(denoiser: nn.Module) -> None:
    """In its repeated blocks only. The layers around them are small, and the most sensitive."""
    repeated = getattr(denoiser, "_repeated_blocks", ())
    if not repeated:
        raise SayonceError("image_float8 cannot be used with this model. Turn it off.")
    for block in [module for module in denoiser.modules() if type(module).__name__ in repeated]:
        for name in [name for name, layer in block.named_modules() if _is_convertible(layer)]:
            linear = block.get_submodule(name)
            assert isinstance(linear, nn.Linear)
            block.set_submodule(name, Float8Linear(linear))


def _is_convertible(layer: nn.Module) -> bool:
    return isinstance(layer, nn.Linear) and not any(
        size % _ALIGNMENT for size in layer.weight.shape
    )


def _quantised(matrix: Tensor) -> tuple[Tensor, Tensor]:
    scale = matrix.abs().amax(dim=1, keepdim=True).float().clamp(min=1e-12) / _LARGEST
    return (matrix / scale).clamp(-_LARGEST, _LARGEST).to(_FLOAT8).contiguous(), scale
