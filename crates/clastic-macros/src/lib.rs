//! The procedural macros of Clastic. Use them through the `clastic` crate.
#![forbid(unsafe_code)]

mod device_copy;

use proc_macro::TokenStream;

/// Implements `DeviceCopy`, so that a struct can be a buffer's element or a kernel's argument.
///
/// The struct must be `#[repr(C)]` or `#[repr(transparent)]`, every field must be `DeviceCopy`, and
/// there must be no padding. All three are checked at compile time.
///
/// The generated code names `::clastic`. `#[clastic(crate = clastic_core)]` names another path.
#[proc_macro_derive(DeviceCopy, attributes(clastic))]
pub fn derive_device_copy(input: TokenStream) -> TokenStream {
    syn::parse(input)
        .and_then(|input| device_copy::derive(&input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
