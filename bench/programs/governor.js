(function () {
  let temperature = -40, oxygen = 21.0, battery = 100, heater = 0, mode = "idle", alarms = 0
  const {min, max} = Math
  function tick(sol) {
    temperature = temperature + heater * 0.9 + (sol % 7 * 0.1 - 0.8)
    if (battery < 10) { heater = 0; mode = "saving" }
    else if (temperature < -20) { heater = min(3, heater + 0.5); mode = "heating" }
    else if (temperature > 5) { heater = max(0, heater - 1); mode = "idle" }
    else heater *= 0.95
    battery = max(0, min(100, battery + (0.6 - heater)))
    oxygen = min(23, oxygen * 0.99 + (mode === "saving" ? 0.1 : 0.25))
    if (oxygen < 19.5 || temperature < -60) alarms++
  }
  for (let sol = 0; sol < 400000; sol++) tick(sol)
  emit(alarms + Math.floor(battery + oxygen))
})()
