"""What a whole job has left to do."""

from .._record import Error
from ._files import Location
from ._output import Output


class Work:
    """The files of the inputs, less those that the output has settled."""

    def __init__(self, inputs: list[Location], output: Location, job: dict[str, str]) -> None:
        self.inputs, self.output = inputs, output
        # For each file, which of the inputs it is fetched through.
        self.origins: dict[str, int] = {}
        for index in range(len(inputs)):
            self._add(index)
        if not self.origins:
            raise Error("config", "there is no input: nothing was found")
        with output.explained():
            folder = Output(output)
            folder.claim(job)
            written, failed = folder.progress()
        self.new = sorted(self.origins.keys() - written)
        # By the Parquet file that has their rows.
        again = {part: sorted(paths & self.origins.keys()) for part, paths in failed.items()}
        self.again = {part: paths for part, paths in again.items() if paths}

    def __str__(self) -> str:
        again = sum(map(len, self.again.values()))
        settled = len(self.origins) - len(self.new) - again
        retried = f", {again} to try again" if again else ""
        return f"{len(self.new)} files to do{retried}, {settled} written already"

    def _add(self, index: int) -> None:
        location = self.inputs[index]
        for path in location.files():
            if path.startswith(self.output.name + "/"):
                continue
            if self.inputs[self.origins.setdefault(path, index)].options != location.options:
                message = f"{path} is in two inputs with different options"
                raise Error("config", message, "give each of them its own --output")
