//! Identifies the dockable panels.

use tr::tr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Panel {
    Viewport,
    Stack,
    Details,
    Timeline,
    Parameters,
    Cost,
    Diagnostics,
    Text,
    Assets,
    Character,
    Curves,
    Graph,
}

impl Panel {
    /// All panels, in the order of the Window menu.
    pub(crate) const ALL: [Self; 12] = [
        Self::Viewport,
        Self::Stack,
        Self::Details,
        Self::Timeline,
        Self::Curves,
        Self::Graph,
        Self::Character,
        Self::Assets,
        Self::Parameters,
        Self::Cost,
        Self::Diagnostics,
        Self::Text,
    ];

    pub(crate) fn get_label(self) -> String {
        match self {
            Self::Viewport => tr!("Viewport"),
            Self::Stack => tr!("Emitters"),
            Self::Details => tr!("Details"),
            Self::Timeline => tr!("Timeline"),
            Self::Parameters => tr!("Parameters"),
            Self::Cost => tr!("Cost"),
            Self::Diagnostics => tr!("Warnings"),
            Self::Text => tr!("Text"),
            Self::Assets => tr!("Assets"),
            Self::Character => tr!("Character"),
            Self::Curves => tr!("Curves"),
            Self::Graph => tr!("Material Graph"),
        }
    }
}
