//! The colours and fonts that pictures and the window share.

use eframe::egui::{Color32, Context, FontData, FontDefinitions, FontFamily, FontId};

pub(crate) const BACKGROUND: Color32 = Color32::from_rgb(13, 16, 23);
pub(crate) const TEXT: Color32 = Color32::from_rgb(218, 223, 232);

const BOLD: &str = "bold";

pub(crate) fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(BOLD.into()))
}

/// Inter, with egui's own fonts behind it for symbols.
pub(crate) fn install_fonts(context: &Context) {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    let faces: [(FontFamily, &str, &[u8]); 2] = [
        (FontFamily::Proportional, "Inter", include_bytes!("../../assets/fonts/Inter-Regular.otf")),
        (bold(0.0).family, "Inter SemiBold", include_bytes!("../../assets/fonts/Inter-SemiBold.otf")),
    ];
    for (family, name, bytes) in faces {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
        fonts.families.insert(family, [vec![name.into()], fallbacks.clone()].concat());
    }
    fonts.families.entry(FontFamily::Monospace).or_default().push("Inter".into());
    context.set_fonts(fonts);
}
