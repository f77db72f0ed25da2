def keep(function):
    return function


def reject(function):
    raise TypeError("cannot decorate " + function.__name__)


@keep
@reject
@keep
def handler(
    request,
):
    pass
