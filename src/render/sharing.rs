//! Vulkan memory that CUDA writes into, so that beads never leave the GPU that also draws them.

use std::os::fd::FromRawFd;

use ash::khr::external_memory_fd;
use ash::vk;
use wgpu::hal::api::Vulkan;

use crate::base::error::{Error, Result};
use crate::device::{Exported, Exporter, Gpu};

const HANDLE: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;

/// Nothing unless `device` is Vulkan's side of `gpu`, and can export memory.
pub(super) fn exporter(device: &wgpu::Device, gpu: &Gpu) -> Option<Exporter> {
    // SAFETY: the handles are only queried.
    let hal = unsafe { device.as_hal::<Vulkan>() }?;
    if !hal.enabled_device_extensions().contains(&external_memory_fd::NAME)
        || hal.shared_instance().instance_api_version() < vk::API_VERSION_1_1
    {
        return None;
    }
    let mut identity = vk::PhysicalDeviceIDProperties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
    let instance = hal.shared_instance().raw_instance();
    // SAFETY: Vulkan 1.1 has this call, and the physical device is the instance's.
    unsafe { instance.get_physical_device_properties2(hal.raw_physical_device(), &mut properties) };
    let device = device.clone();
    (gpu.uuid()? == identity.device_uuid)
        .then(|| Box::new(move |bytes: usize| export(&device, bytes as u64)) as _)
}

fn export(device: &wgpu::Device, size: u64) -> Result<Exported> {
    let failed = |cause: vk::Result| Error::run(format!("Vulkan cannot share memory with CUDA: {cause}"));
    // SAFETY: nothing of wgpu's is destroyed; only new objects are made.
    let hal = unsafe { device.as_hal::<Vulkan>() }.expect("`exporter` has checked the backend");
    let (instance, raw) = (hal.shared_instance().raw_instance(), hal.raw_device());
    let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HANDLE);
    let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
    let description = vk::BufferCreateInfo::default().size(size).usage(usage).push_next(&mut external);

    // SAFETY: the extension is enabled, the memory meets the buffer's requirements, and the
    // descriptor is a new one. wgpu frees the buffer and the memory once it has them both.
    unsafe {
        let buffer = raw.create_buffer(&description, None).map_err(failed)?;
        let needs = raw.get_buffer_memory_requirements(buffer);
        let offer = instance.get_physical_device_memory_properties(hal.raw_physical_device());
        let kind = (0..).zip(offer.memory_types_as_slice()).find(|(index, kind)| {
            needs.memory_type_bits >> index & 1 == 1
                && kind.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
        });
        let mut exportable = vk::ExportMemoryAllocateInfo::default().handle_types(HANDLE);
        let request =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).push_next(&mut exportable);
        let memory = kind
            .ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)
            .and_then(|(index, _)| raw.allocate_memory(&request.memory_type_index(index), None))
            .inspect_err(|_| raw.destroy_buffer(buffer, None))
            .map_err(failed)?;
        let bound = raw.bind_buffer_memory(buffer, memory, 0);
        let usage = wgpu::BufferUsages::STORAGE;
        let buffer = device.create_buffer_from_hal::<Vulkan>(
            wgpu::hal::vulkan::Buffer::from_raw_managed(buffer, memory, 0, needs.size),
            &wgpu::BufferDescriptor { label: Some("Parcel::shared"), size, usage, mapped_at_creation: false },
        );
        let request = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(HANDLE);
        let descriptor =
            bound.and_then(|()| external_memory_fd::Device::new(instance, raw).get_memory_fd(&request));
        let file = std::os::fd::OwnedFd::from_raw_fd(descriptor.map_err(failed)?).into();
        Ok(Exported { file, allocated: needs.size, buffer: Box::new(buffer) })
    }
}
