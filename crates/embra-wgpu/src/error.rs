//! The errors of a graphics device.

/// An error from the graphics adapter or device.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system has no suitable graphics adapter.
    #[error(
        "no graphics adapter was found ({0}). Install a GPU driver, or Mesa's software driver: \
         on Debian and Ubuntu, `apt install mesa-vulkan-drivers`"
    )]
    NoAdapter(wgpu::RequestAdapterError),
    /// The adapter rejected the requested features or limits.
    #[error("cannot create a graphics device: {0}")]
    RequestDevice(wgpu::RequestDeviceError),
    /// The device was lost or destroyed, and must be replaced. Holds the driver's message.
    #[error("the graphics device was lost: {0}")]
    DeviceLost(String),
    /// An allocation on the device failed.
    #[error("the graphics device is out of memory")]
    OutOfMemory,
    /// A texture in this format cannot be read back.
    #[error("cannot read back a texture with format {0:?}: a color format is required")]
    UnsupportedFormat(wgpu::TextureFormat),
    /// A stateless batch has spawn records, and no draw records to read back.
    #[error("cannot read back a stateless batch: only its vertex shader computes its draw records")]
    StatelessBatch,
    /// Any other failure, such as a validation error. Holds the message.
    #[error("the graphics device failed: {0}")]
    Device(String),
}

impl From<wgpu::Error> for Error {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::OutOfMemory,
            _ => Self::Device(error.to_string()),
        }
    }
}
