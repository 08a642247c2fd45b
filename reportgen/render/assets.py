"""Read fonts, style sheets and pictures from the user's template folder or the bundled one."""

import base64
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path, PurePosixPath

BUNDLED = Path(str(files("reportgen_templates")))
LOGOS = ("logo.svg", "logo.png", "logo.jpg")
# Not `mimetypes`, whose answers depend on the machine.
MEDIA_TYPES = {
    ".css": "text/css",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".otf": "font/otf",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".ttf": "font/ttf",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}


@dataclass(frozen=True)
class Assets:
    template: Path | None

    @property
    def folders(self) -> list[Path]:
        return [self.template, BUNDLED] if self.template else [BUNDLED]

    def find(self, name: str) -> Path | None:
        """Links are followed first, so that neither they nor ".." lead out of the folder."""
        for folder in self.folders:
            path = (folder / name).resolve()
            if path.is_relative_to(folder.resolve()) and path.is_file():
                return path
        return None

    def read(self, name: str) -> bytes:
        if path := self.find(name):
            return path.read_bytes()
        raise FileNotFoundError(f'there is no file "{name}" in the template folder')

    def data_uri(self, name: str) -> str:
        return f"data:{media_type(name)};base64,{base64.b64encode(self.read(name)).decode()}"

    def logo(self) -> str | None:
        return next((name for name in LOGOS if self.find(name)), None)


def media_type(name: str) -> str:
    return MEDIA_TYPES.get(PurePosixPath(name).suffix.lower(), "application/octet-stream")
