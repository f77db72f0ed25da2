import asyncio


async def fetch(n):
    await asyncio.sleep(0)
    if n == 2:
        raise LookupError(f"no page {n}")


async def main():
    await asyncio.gather(*[fetch(n) for n in range(3)])


asyncio.run(main())
