"""The lectures that the app was started with, by `landscape --lecture FILE`."""

import landscape as ls

ls.stage("/lectures")
