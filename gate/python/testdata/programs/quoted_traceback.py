import traceback

try:
    {}["key"]
except KeyError:
    details = traceback.format_exc()
raise RuntimeError("the job failed:\n" + details)
