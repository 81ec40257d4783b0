//! The beads that the tools aim at. A page cannot wait for them, so there they are a moment old.

use std::sync::Arc;
use std::task::Poll;

use eframe::egui::Context;

use crate::app::session::Session;
use crate::base::platform::IS_BROWSER;
use crate::base::platform::task::{self, Task};
use crate::frame::{Beads, Frame, Held, ParticlePicture, Picture};
use crate::render::Offscreen;

/// With the picture that it is a copy of.
type Copied = (Frame, Arc<Picture>);

#[derive(Default)]
pub(super) struct HostCopy {
    latest: Option<Copied>,
    fetching: Option<Task<Option<Copied>>>,
}

impl HostCopy {
    /// The latest frame whose beads can be read at once. Asking sends for a newer one.
    pub fn frame(&mut self, context: &Context, session: &Session) -> Option<Frame> {
        let shown = &session.status.frame;
        if !IS_BROWSER || !matches!(&*shown.picture, Picture::Particles(it) if it.beads.parcel().is_some()) {
            return Some(shown.clone());
        }
        if let Some(Poll::Ready(fetched)) = self.fetching.as_mut().map(Task::outcome) {
            self.latest = fetched.flatten();
            self.fetching = None;
        }
        if self.fetching.is_none()
            && !self.latest.as_ref().is_some_and(|(_, of)| Arc::ptr_eq(of, &shown.picture))
        {
            let (frame, context) = (shown.clone(), context.clone());
            let offscreen = Offscreen::for_run(&session.compute).ok()?;
            self.fetching = Some(task::spawn(async move || {
                let picture = on_host(&frame.picture, &offscreen).await?;
                context.request_repaint();
                Some((Frame { picture: picture.into(), ..frame.clone() }, frame.picture))
            }));
        }
        self.latest.as_ref().map(|(frame, _)| frame.clone())
    }
}

async fn on_host(picture: &Picture, offscreen: &Offscreen) -> Option<Picture> {
    let Picture::Particles(picture) = picture else { return None };
    Some(Picture::Particles(ParticlePicture {
        beads: Beads::Host(offscreen.beads(&picture.beads).await.ok()?),
        bonds: picture.bonds.clone(),
        members: picture.members.clone(),
        names: picture.names.clone(),
        populations: picture.populations.clone(),
        diameters: picture.diameters.clone(),
        held: Held { ..picture.held },
        potentials: picture.potentials.clone(),
        quantity: picture.quantity.clone(),
        groups: picture.groups.clone(),
        ..*picture
    }))
}
