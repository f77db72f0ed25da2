# A function cannot assign a global, so the tick is written out.
def main():
    temperature, oxygen, battery, heater, mode, alarms = -40, 21.0, 100, 0, "idle", 0
    for sol in range(400000):
        temperature = temperature + heater * 0.9 + (sol % 7 * 0.1 - 0.8)
        if battery < 10:
            heater, mode = 0, "saving"
        elif temperature < -20:
            heater, mode = min(3, heater + 0.5), "heating"
        elif temperature > 5:
            heater, mode = max(0, heater - 1), "idle"
        else:
            heater *= 0.95
        battery = max(0, min(100, battery + (0.6 - heater)))
        oxygen = min(23, oxygen * 0.99 + (0.1 if mode == "saving" else 0.25))
        if oxygen < 19.5 or temperature < -60:
            alarms += 1
    emit(alarms + int(battery + oxygen))
main()
