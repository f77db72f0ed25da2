class P:
    def __init__(self, i): self.x, self.v = float(i), 1.0
    @property
    def e(self): return self.v
    def step(self):
        self.x += self.v
        self.v = -self.x * 0.001 + self.e
ps = [P(i) for i in range(1000)]
for d in range(3000):
    for p in ps:
        p.step()
