local temperature, oxygen, battery, heater, mode, alarms = -40, 21.0, 100, 0, "idle", 0
local min, max = math.min, math.max
local function tick(sol)
  temperature = temperature + heater * 0.9 + (sol % 7 * 0.1 - 0.8)
  if battery < 10 then heater = 0; mode = "saving"
  elseif temperature < -20 then heater = min(3, heater + 0.5); mode = "heating"
  elseif temperature > 5 then heater = max(0, heater - 1); mode = "idle"
  else heater = heater * 0.95 end
  battery = max(0, min(100, battery + (0.6 - heater)))
  oxygen = min(23, oxygen * 0.99 + (mode == "saving" and 0.1 or 0.25))
  if oxygen < 19.5 or temperature < -60 then alarms = alarms + 1 end
end
for sol = 0, 399999 do tick(sol) end
emit(alarms + math.floor(battery + oxygen))
