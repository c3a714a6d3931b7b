//! The error variants of invalid skins.

use embra_sim::{Error, Joint, Skin, SkinVertex};
use glam::{Mat4, Vec3};

#[test]
fn invalid_skin_returns_specific_error() {
    let vertex = SkinVertex::default();
    assert_eq!(
        Skin::new(&[vertex; 2], &[[0, 1, 2]], &[]).unwrap_err(),
        Error::VertexIndexOutOfRange { index: 2, vertex_count: 2 }
    );
    let joint = Joint { parent: Some(1), ..Joint::default() };
    assert_eq!(
        Skin::new(&[], &[], &[joint]).unwrap_err(),
        Error::JointIndexOutOfRange { index: 1, joint_count: 1 }
    );
    assert_eq!(
        Skin::new(&[], &[], &vec![Joint::default(); 65_536]).unwrap_err(),
        Error::TooManyJoints { joint_count: 65_536 }
    );
    let vertex = SkinVertex { normal: Vec3::NAN, ..vertex };
    assert_eq!(Skin::new(&[vertex], &[], &[]).unwrap_err(), Error::NonFiniteSkin);
}

#[test]
fn invalid_bones_return_specific_error() {
    let skin = Skin::new(&[], &[], &[Joint::default(); 2]).unwrap();
    assert_eq!(skin.check_bones(&[Mat4::IDENTITY; 2]), Ok(()));
    assert_eq!(
        skin.check_bones(&[Mat4::IDENTITY]),
        Err(Error::MissingBones { required_count: 2, actual_count: 1 })
    );
    assert_eq!(
        skin.check_bones(&[Mat4::IDENTITY, Mat4::NAN]),
        Err(Error::NonFiniteBone { index: 1 })
    );
}
