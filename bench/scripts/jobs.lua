local queue, first, last = {}, 1, 0
local function enqueue(job) last = last + 1; queue[last] = job end
local function dequeue()
  local job = queue[first]
  queue[first] = nil
  first = first + 1
  return job
end
local clock, waited = 0, 0
for batch = 0, 1999 do
  for i = 0, 49 do enqueue({since = clock, left = 1 + (batch + i) * 37 % 60}) end
  while first <= last do
    local job = dequeue()
    local slice = math.min(4, job.left)
    clock = clock + slice
    if slice == job.left then waited = waited + clock - job.since
    else job.left = job.left - slice; enqueue(job) end
  end
end
emit(waited)
