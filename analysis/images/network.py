"""A pretrained image network as an encoder. This is the only module that needs the vision extra."""

import math
from typing import Any

import numpy as np
import torch
from transformers import AutoModel
from transformers.image_processing_base import ImageProcessingMixin
from transformers.utils import logging

from analysis.images.descriptors import foreground
from analysis.readers.errors import StudyError

_DEPTHS = 4


class Network:
    """Summarises every layer by its class token, if it has one, and its mean over the picture's foreground."""

    def __init__(self, name: str) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            model = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32)
            settings = ImageProcessingMixin.get_image_processor_dict(name)[0]
        except (OSError, ValueError, ImportError) as error:
            raise StudyError(
                f"The image network {name!r} cannot be loaded: {str(error).strip().splitlines()[0]} "
                'Give a model\'s name or folder, or do without: encoders = ["pixels", "descriptor"].'
            ) from None
        if model.config.model_type == "timm_wrapper":
            raise StudyError(f"{name!r} is a timm model, and those are not supported. Try microsoft/resnet-50.")
        self._is_masking = hasattr(model.config, "mask_ratio")
        if self._is_masking:
            model.config.mask_ratio = 0.0
        self.device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self.model = getattr(model, "vision_model", model).eval().to(self.device)
        size = settings.get("crop_size") or settings.get("size") or 224
        self.side = size if isinstance(size, int) else min(filter(None, size.values()))
        self.mean, self.spread = (np.array(settings.get(key, 0.5), np.float32) for key in ("image_mean", "image_std"))

    def __call__(self, pictures: np.ndarray) -> list[np.ndarray]:
        """Four ranges of depth, each averaged over the picture and its transpose; then the upright picture alone, for
        spaces in which orientation matters; and last the final hidden layer."""
        masks = np.array([foreground(picture) for picture in pictures], np.float32)
        upright, last = self._layers(pictures, masks)
        turned, _ = self._layers(pictures.swapaxes(1, 2), masks.swapaxes(1, 2))
        depths = np.array_split(np.arange(len(upright)), min(_DEPTHS, len(upright)))
        averaged = [np.hstack([(upright[layer] + turned[layer]) / 2 for layer in layers]) for layers in depths]
        return [*averaged, np.hstack([upright[layers[-1]] for layers in depths]), last]

    @torch.inference_mode()
    def _layers(self, pictures: np.ndarray, masks: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        scaled = (pictures.astype(np.float32) / 255 - self.mean) / self.spread
        inputs = {"pixel_values": torch.tensor(scaled).permute(0, 3, 1, 2).to(self.device)}
        if self._is_masking:  # ViT-MAE orders its patches by this noise, and would draw it at random
            patches = self.model.embeddings.patch_embeddings.num_patches
            inputs["noise"] = torch.arange(patches, device=self.device).float().expand(len(pictures), -1)
        output = self.model(**inputs, output_hidden_states=True)
        weights = torch.tensor(masks).to(self.device)[:, None]
        layers = [_summary(state, weights).cpu().numpy() for state in output.hidden_states[1:]]
        return layers, layers[-1][:, : _tokens(output.hidden_states[-1]).shape[2]]


def _tokens(state: Any) -> Any:
    """pictures × places × channels, from a transformer's tokens or a convolutional map."""
    return state if state.ndim == 3 else state.flatten(2).transpose(1, 2)


def _summary(state: Any, masks: Any) -> Any:
    tokens = _tokens(state)
    grid = math.isqrt(tokens.shape[1])
    weights = torch.nn.functional.adaptive_avg_pool2d(masks, grid).flatten(2)
    mean = (weights @ tokens[:, -grid * grid :])[:, 0] / weights.sum(dim=2)
    return torch.cat([tokens[:, 0], mean], dim=1) if tokens.shape[1] > grid * grid else mean
