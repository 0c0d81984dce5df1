"""A real terminal, in a tmux server of its own."""

from support.harness import require, run, wait_until


class Terminal:
    def __init__(self, folder, script, cwd, env, size=(120, 30)):
        self._socket = folder / "tmux"
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", size[0], "-y", size[1], script, cwd=cwd, env=env)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")

    def tmux(self, *arguments, **options):
        return run(require("tmux"), "-S", self._socket, *arguments, **options).stdout

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p", "-J")

    def wait_for(self, text):
        try:
            wait_until(lambda: text in self.screen, f"the screen shows {text}", seconds=60)
        except AssertionError:
            print(self.screen)
            raise

    def type(self, keys, until):
        self.tmux("send-keys", "-l", "--", keys)
        self.wait_for(until)
