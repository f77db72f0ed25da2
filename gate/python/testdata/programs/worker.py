from concurrent.futures import ProcessPoolExecutor


def work(n):
    raise ValueError(f"job {n}")


if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        pool.submit(work, 1).result()
