//! `clastic check`: builds one file and describes its kernels.

use std::io::{self, Write};
use std::path::PathBuf;

use clastic::{
    ArgAccessQualifier, ArgTypeQualifier, Context, Device, Error, Kernel, Parameter, Program,
    Result,
};
use serde_json::{Value as Json, json};

#[derive(clap::Args)]
pub struct Check {
    /// The file to build; its folder is on the include path
    file: PathBuf,
    /// Add a folder to the include path
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro, as 1 if there is no value
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    defines: Vec<String>,
    /// Pass options to the compiler, such as "-cl-std=CL3.0 -Werror"
    #[arg(long, allow_hyphen_values = true)]
    options: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// A kernel with its work-group info.
struct Described {
    kernel: Kernel,
    largest_group: usize,
    required_group: Option<[usize; 3]>,
    group_multiple: usize,
    local_bytes: u64,
    private_bytes: u64,
}

impl Check {
    pub fn run(&self, output: &mut String) -> Result<()> {
        let (device, log, kernels) = self.build().inspect_err(|error| {
            if self.json {
                let log = if let Error::Build { log, .. } = error {
                    log
                } else {
                    ""
                };
                *output = format!(
                    "{:#}\n",
                    json!({ "error": error.to_string(), "log": log, "kernels": [] })
                );
            }
        })?;
        if self.json {
            let kernels: Vec<_> = kernels.iter().map(Described::json).collect();
            *output = format!(
                "{:#}\n",
                json!({ "device": device.to_string(), "log": log, "kernels": kernels })
            );
            return Ok(());
        }
        if !log.is_empty() {
            let _ = writeln!(io::stderr(), "{log}");
        }
        output.extend(kernels.iter().map(Described::text));
        let plural = if kernels.len() == 1 { "" } else { "s" };
        *output += &format!(
            "{}: {} kernel{plural} built for {device}\n",
            self.file.display(),
            kernels.len()
        );
        Ok(())
    }

    fn build(&self) -> Result<(Device, String, Vec<Described>)> {
        let device = Device::best()?;
        // A check is of the compiler's verdict, on a file that is about to change again.
        let mut builder = Program::builder(&Context::new(&device)?)
            .cache(false)
            .file(&self.file);
        for folder in &self.include_dirs {
            builder = builder.include_dir(folder);
        }
        for define in &self.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            builder = builder.define(name, value);
        }
        for options in &self.options {
            builder = builder.raw_options(options);
        }
        let program = builder.build()?;
        let log = program.on(&device).build_log()?;
        let kernels = program
            .kernels()?
            .into_iter()
            .map(|kernel| Described::new(kernel, &device))
            .collect::<Result<_>>()?;
        Ok((device, log, kernels))
    }
}

impl Described {
    fn new(kernel: Kernel, device: &Device) -> Result<Self> {
        let info = kernel.on(device);
        Ok(Self {
            kernel,
            largest_group: info.work_group_size()?,
            required_group: Some(info.compile_work_group_size()?).filter(|size| *size != [0; 3]),
            group_multiple: info.preferred_work_group_size_multiple()?,
            local_bytes: info.local_mem_size()?,
            private_bytes: info.private_mem_size()?,
        })
    }

    fn text(&self) -> String {
        let group = match self.required_group {
            Some([x, y, z]) => format!("exactly {x} x {y} x {z}"),
            None => format!(
                "up to {}, best a multiple of {}",
                self.largest_group, self.group_multiple
            ),
        };
        format!(
            "{}\n    work-group size {group}; {} bytes of local memory, {} of private memory\n",
            self.kernel, self.local_bytes, self.private_bytes
        )
    }

    fn json(&self) -> Json {
        json!({
            "name": self.kernel.name(),
            "signature": self.kernel.to_string(),
            "parameters": self.kernel.parameters().iter().map(parameter_json).collect::<Json>(),
            "attributes": self.kernel.attributes(),
            "work_group_size": self.largest_group,
            "compile_work_group_size": self.required_group,
            "preferred_work_group_size_multiple": self.group_multiple,
            "local_mem_size": self.local_bytes,
            "private_mem_size": self.private_bytes,
        })
    }
}

fn parameter_json(parameter: &Parameter) -> Json {
    let access = parameter
        .access_qualifier()
        .filter(|access| *access != ArgAccessQualifier::NONE);
    let qualifiers = parameter
        .type_qualifier()
        .unwrap_or(ArgTypeQualifier::empty());
    json!({
        "name": parameter.name(),
        "type": parameter.type_name(),
        "address_space": parameter.address_qualifier().map(|space| format!("{space:?}").to_lowercase()),
        "access": access.map(|access| format!("{access:?}").to_lowercase()),
        "qualifiers": qualifiers.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Json>(),
        "declaration": parameter.to_string(),
    })
}
