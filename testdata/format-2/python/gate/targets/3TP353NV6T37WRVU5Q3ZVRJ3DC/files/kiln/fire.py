def heat(degrees, *more):
    if degrees > 1200:
        raise ValueError(f"{degrees} degrees would crack the glaze")
