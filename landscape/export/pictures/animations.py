"""A page's contents from the first frame to the last, as a GIF or as an MP4 video."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import av
import numpy as np
from PIL import Image

from landscape.export.pictures.contents import Contents
from landscape.export.pictures.stills import FULL_HD, drawing
from landscape.runtime import progress
from landscape.text.messages import tr

GIF_PIXELS, GIF_FRAMES, GIF_SECONDS, GIF_HOLD_MS = (1024, 576), 90, 7, 2000
VIDEO_RATE, VIDEO_SECONDS, FEWEST_STEPS_A_SECOND = 25, 8, 4
BT709 = 1
"""The number that FFmpeg gives the colours of HD video."""


class Video(NamedTuple):
    mp4: bytes
    last_frame: Image.Image
    seconds: float


def images(
    shown: Contents, language: str, pixels: tuple[int, int], frames: Sequence[int]
) -> Iterator[Image.Image]:
    """Yields an image for each frame. What stands still is drawn once, and each adds what moves."""
    with drawing(shown, language, pixels) as (figure, paint):
        canvas: Any = figure.canvas
        canvas.draw()
        ground = canvas.copy_from_bbox(figure.bbox)
        still = {artist for ax in figure.axes for artist in ax.get_children()}
        for frame in progress.counted(tr("Drawing"), frames):
            canvas.restore_region(ground)
            paint(frame)
            for ax in figure.axes:
                moving = [artist for artist in ax.get_children() if artist not in still]
                for artist in sorted(moving, key=lambda artist: artist.zorder):
                    ax.draw_artist(artist)
                    artist.remove()
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _spread(shown: Contents, count: int) -> Any:
    return np.linspace(0, len(shown.marks) - 1, count).round().astype(int)


def gif(shown: Contents, language: str) -> bytes:
    frames = np.unique(_spread(shown, GIF_FRAMES)).tolist()
    drawn = list(images(shown, language, GIF_PIXELS, frames))
    # One palette for all, or the surface's shades would flicker.
    both = Image.fromarray(np.vstack([np.asarray(drawn[i]) for i in (len(drawn) // 2, -1)]))
    palette = _palette(both)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in drawn)
    pace = max(round(100 * GIF_SECONDS / len(frames)) * 10, 40)
    durations, out = [*[pace] * len(rest), GIF_HOLD_MS], io.BytesIO()
    first.save(out, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return out.getvalue()


def _palette(image: Image.Image) -> Image.Image:
    """Chooses the commonest colours exactly, and a spread of the rest for edges and lettering."""
    common: Any = sorted(image.getcolors(image.width * image.height) or (), reverse=True)[:128]
    spread = image.quantize(127, Image.Quantize.MAXCOVERAGE)
    parts = [*(part for _, color in common for part in color), *(spread.getpalette() or ())]
    # Pillow matches colours by their top six bits, and would take a light grey for white.
    spread.putpalette([255 if part >= 250 else part for part in parts])
    return spread


def video(shown: Contents, language: str, pixels: tuple[int, int] = FULL_HD) -> Video:
    """Encodes H.264 in yuv420p, which PowerPoint, Keynote and browsers play.

    The last frame is held for a second.
    """
    seconds = min(len(shown.marks) / FEWEST_STEPS_A_SECOND, VIDEO_SECONDS)
    frames, repeats = np.unique(_spread(shown, round(seconds * VIDEO_RATE)), return_counts=True)
    repeats[-1] += VIDEO_RATE
    times = iter(range(repeats.sum()))
    # Moving the index to the front, so that playing can start at once, needs a real file.
    with TemporaryDirectory() as folder:
        path = Path(folder, "video.mp4")
        with av.open(path, "w", options={"movflags": "+faststart"}) as file:
            stream = file.add_stream("libx264", VIDEO_RATE, {"preset": "veryfast", "crf": "19"})
            stream.width, stream.height, stream.pix_fmt = *pixels, "yuv420p"
            codec = stream.codec_context
            codec.colorspace = codec.color_primaries = codec.color_trc = BT709
            drawn = images(shown, language, pixels, frames.tolist())
            for image, count in zip(drawn, repeats, strict=True):
                rgb = av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")
                frame = rgb.reformat(format="yuv420p", dst_colorspace="ITU709")
                for _ in range(count):
                    frame.pts = next(times)
                    file.mux(stream.encode(frame))
            file.mux(stream.encode())
        return Video(path.read_bytes(), image, repeats.sum() / VIDEO_RATE)
