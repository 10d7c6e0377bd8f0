"""One suite for every back end: real commands, judged by what an app says happened to it."""
