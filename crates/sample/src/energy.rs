//! A fictional household's electricity, read each minute for five weeks, with its readme.
//!
//! Planted in it: morning and evening peaks, laundry at weekends, a day with a heater left on, and
//! two hours of lost readings.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate};
use oorandom::Rand32;

use crate::{File, noise};

const DAYS: usize = 35;
const HEATER_DAY: usize = 23;
const LOST: (usize, std::ops::Range<u32>) = (9, 600..720);
/// Lights and sockets in each hour, in kW.
const USUAL_LOAD: [f64; 24] = [
    0.25, 0.22, 0.2, 0.2, 0.2, 0.25, 0.5, 0.9, 0.7, 0.4, 0.35, 0.35, 0.4, 0.4, 0.35, 0.35, 0.45,
    0.7, 1.1, 1.3, 1.25, 1.0, 0.65, 0.35,
];

const README: &str = "# Household electricity

A fictional home, read once a minute. A question mark stands for a reading that was lost.

## Columns

- Global_active_power: the whole home's power, averaged over the minute, in kilowatts
- Voltage: the voltage of the mains, averaged over the minute, in volts
- Global_intensity: the whole home's current, averaged over the minute, in amperes
- Sub_metering_1: energy used by the kitchen in that minute, in watt-hours
- Sub_metering_2: energy used by the laundry room in that minute, in watt-hours
- Sub_metering_3: energy used by the water heater in that minute, in watt-hours

## Events

The meter was replaced on 14 January, and two hours of readings were lost.

A heater was left on in the garage for all of 28 January.
";

pub fn energy_files() -> [File; 2] {
    let mut random = Rand32::new(20_260_105);
    let mut csv = "Time,Global_active_power,Voltage,Global_intensity,Sub_metering_1,Sub_metering_2,Sub_metering_3\n".to_owned();
    let first_day = NaiveDate::from_ymd_opt(2026, 1, 5).expect("a real date");
    for (day, date) in first_day.iter_days().take(DAYS).enumerate() {
        let is_weekend = date.weekday().number_from_monday() >= 6;
        let [dinner, wash, shower] =
            [1_080..1_140, 570..720, 390..450].map(|minutes| random.rand_range(minutes));
        let habit = 1.0 + 0.05 * noise(&mut random) + if is_weekend { 0.2 } else { 0.0 };
        for minute in 0..1_440 {
            let running = |start: u32, length: u32, watt_hours: u32| {
                if (start..start + length).contains(&minute) { watt_hours } else { 0 }
            };
            let meters = [
                running(dinner, 45, 32) + running(shower + 30, 6, 30),
                running(wash, if is_weekend { 90 } else { 0 }, 28) + u32::from(minute % 90 < 25),
                running(shower, 70, 18) + running(dinner + 150, 60, 18),
            ];
            let sockets =
                USUAL_LOAD[minute as usize / 60] * habit * (1.0 + 0.12 * noise(&mut random));
            let power = sockets
                + 0.06 * f64::from(meters.iter().sum::<u32>())
                + if day == HEATER_DAY { 1.5 } else { 0.0 };
            let voltage = 232.0 - 1.1 * power + 1.2 * noise(&mut random);
            let readings = match day == LOST.0 && LOST.1.contains(&minute) {
                true => "?,?,?,?,?,?".to_owned(),
                false => format!(
                    "{power:.3},{voltage:.1},{:.1},{},{},{}",
                    1e3 * power / voltage,
                    meters[0],
                    meters[1],
                    meters[2]
                ),
            };
            writeln!(csv, "{date} {:02}:{:02},{readings}", minute / 60, minute % 60)
                .expect("a string takes any text");
        }
    }
    [("electricity.csv", csv), ("readme.md", README.to_owned())]
}
