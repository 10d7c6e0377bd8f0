"""The command's short way, on which a running engine reads the command line itself.

Loading the parser, the command table and JSON takes several times as long as most commands do. The
engine has them loaded. The exchange, after its greeting:

    courier: the words and the variables, as one line
    desk:    how long to wait, and what to print if no reply comes; or it hangs up
    courier: an empty line
    desk:    the exit code and the output

Nothing is done before the courier's second line, so until then it can always take the long way.
"""
