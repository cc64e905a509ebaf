//! Tests of the real binary: one module for each command or concern.

mod analyze;
mod books;
mod bots;
mod calibrate;
mod checkpoint;
mod cluster;
mod dataset;
mod docs;
mod estimate;
mod faults;
mod grade;
mod help;
mod input;
mod limits;
mod matches;
mod overwrite;
mod play;
mod regressions;
mod serve;
mod solve;
mod store;
mod support;
mod sweep;
mod table;
mod tournament;
mod verify;
