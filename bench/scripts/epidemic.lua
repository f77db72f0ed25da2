local seed = 7
local function roll(n) seed = seed * 16807 % 2147483647; return seed % n end
local function is_sick(person) return person.state == "sick" end
local function live(person, sick_in_room)
  if person.days > 0 then person.days = person.days - 1
  elseif is_sick(person) then person.state, person.days = "immune", 10
  elseif roll(30) < (sick_in_room[person.room] or 0) then person.state, person.days = "sick", 5
  else person.state = "well" end
end
local people = {}
for i = 0, 999 do people[i + 1] = {state = i < 20 and "sick" or "well", days = i < 20 and 5 or 0, room = 0} end
local sick_days = 0
for _ = 1, 400 do
  local sick_in_room = {}
  for _, person in ipairs(people) do
    person.room = roll(40)
    if is_sick(person) then
      sick_in_room[person.room] = (sick_in_room[person.room] or 0) + 1
      sick_days = sick_days + 1
    end
  end
  for _, person in ipairs(people) do live(person, sick_in_room) end
end
emit(sick_days)
