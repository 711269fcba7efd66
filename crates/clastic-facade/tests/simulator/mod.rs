//! What the tests cannot do on Oclgrind. Several test binaries include this file.

use clastic::Device;

/// Whether the device is Oclgrind. If so, this says that the test is skipped, and why.
pub fn skipped_on_oclgrind(why: &str) -> bool {
    let name = Device::best().and_then(|device| device.name()).unwrap();
    let simulated = name.contains("Oclgrind");
    if simulated {
        eprintln!("skipped: Oclgrind {why}");
    }
    simulated
}
