//! Runs other programs.

use std::process::{self, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};

pub trait Run {
    /// Runs the command, which must succeed.
    fn run(&mut self) -> Result<()>;

    /// Runs the command, which must succeed, and returns its standard output.
    fn read(&mut self) -> Result<String>;

    /// Runs a command that explains its own failures, and exits as it does.
    fn hand_over(&mut self) -> Result<()>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        require_success(self, status)
    }

    fn read(&mut self) -> Result<String> {
        let output = self
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| cannot_start(self))?;
        require_success(self, output.status)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn hand_over(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        match status.code() {
            Some(code) => process::exit(code),
            None => require_success(self, status),
        }
    }
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", command.get_program().display())
}

fn require_success(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}
