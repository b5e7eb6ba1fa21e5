"""Opens exported pictures, videos and slides, so that tests can compare them."""

import io
from collections import deque

import av
import numpy as np
from PIL import Image


def pixels(image):
    """Returns a small copy as an array, in which compression and dithering average out."""
    return np.asarray(image.convert("RGB").resize((128, 72), Image.Resampling.BOX), float)


def first_and_last_frames(mp4):
    """Decodes the whole video, and converts only these two frames to images."""
    with av.open(io.BytesIO(mp4)) as file:
        frames = file.decode(video=0)
        return next(frames).to_image(), deque(frames, maxlen=1).pop().to_image()


def poster_of(slide):
    shape = slide.shapes[-1]
    return Image.open(io.BytesIO((getattr(shape, "poster_frame", None) or shape.image).blob))
