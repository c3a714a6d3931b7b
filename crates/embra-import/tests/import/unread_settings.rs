//! Every setting is converted, reported, or listed as having no effect.

use crate::unity_fixtures::*;
use crate::*;

/// The keys of each module in Unity 6. A key with no `=` has the value 1.
const MODULE_KEYS: [(&str, &str); 23] = [
    (
        "InitialModule",
        "startLifetime startSpeed startColor startSize startSizeY startSizeZ startRotationX startRotationY startRotation randomizeRotationDirection gravitySource maxNumParticles customEmitterVelocity size3D rotation3D gravityModifier",
    ),
    (
        "ShapeModule",
        "type=VARIANT angle length boxThickness radiusThickness donutRadius m_Position m_Rotation m_Scale placementMode m_MeshMaterialIndex m_MeshNormalOffset m_MeshSpawn m_Mesh m_MeshRenderer m_SkinnedMeshRenderer m_Sprite m_SpriteRenderer m_UseMeshMaterialIndex m_UseMeshColors alignToDirection m_Texture m_TextureClipChannel m_TextureClipThreshold m_TextureUVChannel m_TextureColorAffectsParticles m_TextureAlphaAffectsParticles m_TextureBilinearFiltering randomDirectionAmount sphericalDirectionAmount randomPositionAmount radius arc",
    ),
    ("EmissionModule", "rateOverTime rateOverDistance m_BurstCount m_Bursts"),
    ("SizeModule", "curve y z separateAxes=FLAG"),
    ("RotationModule", "x y curve separateAxes=FLAG"),
    ("ColorModule", "gradient"),
    (
        "UVModule",
        "mode=0 timeMode=VARIANT fps frameOverTime startFrame speedRange={y:1} tilesX=2 tilesY animationType=FLAG rowIndex cycles uvChannelMask rowMode=0 sprites flipU flipV",
    ),
    (
        "VelocityModule",
        "x y z orbitalX orbitalY orbitalZ orbitalOffsetX orbitalOffsetY orbitalOffsetZ radial speedModifier inWorldSpace=FLAG",
    ),
    ("InheritVelocityModule", "m_Mode=FLAG m_Curve"),
    ("LifetimeByEmitterSpeedModule", "m_Curve m_Range"),
    ("ForceModule", "x y z inWorldSpace=FLAG randomizePerFrame"),
    ("ExternalForcesModule", "multiplierCurve influenceFilter=FLAG influenceMask influenceList"),
    (
        "ClampVelocityModule",
        "x y z magnitude separateAxis=FLAG inWorldSpace multiplyDragByParticleSize multiplyDragByParticleVelocity dampen drag",
    ),
    (
        "NoiseModule",
        "strength strengthY strengthZ separateAxes=FLAG frequency damping octaves octaveMultiplier octaveScale quality scrollSpeed remap remapY remapZ remapEnabled positionAmount rotationAmount sizeAmount",
    ),
    ("SizeBySpeedModule", "curve y z range separateAxes=FLAG"),
    ("RotationBySpeedModule", "x y curve separateAxes=FLAG range"),
    ("ColorBySpeedModule", "gradient range"),
    (
        "CollisionModule",
        "type=FLAG collisionMode colliderForce multiplyColliderForceByParticleSize multiplyColliderForceByParticleSpeed multiplyColliderForceByCollisionAngle m_Planes m_Dampen m_Bounce m_EnergyLossOnCollision minKillSpeed maxKillSpeed radiusScale collidesWith maxCollisionShapes quality voxelSize collisionMessages collidesWithDynamic interiorCollisions",
    ),
    ("TriggerModule", "inside outside enter exit colliderQueryMode radiusScale primitives"),
    ("SubModule", "subEmitters"),
    (
        "LightsModule",
        "ratio light={fileID:9} randomDistribution color range intensity rangeCurve intensityCurve maxLights",
    ),
    (
        "TrailModule",
        "mode=FLAG ratio lifetime minVertexDistance textureMode textureScale ribbonCount shadowBias worldSpace dieWithParticles sizeAffectsWidth sizeAffectsLifetime inheritParticleColor generateLightingData splitSubEmitterRibbons attachRibbonsToTransform colorOverLifetime widthOverTrail colorOverTrail",
    ),
    ("CustomDataModule", "mode0 vectorComponentCount0 color0 colorLabel0 vector0_0 vectorLabel0_0"),
];
const SYSTEM_KEYS: &str = "simulationSpeed stopAction cullingMode ringBufferMode=FLAG ringBufferLoopRange emitterVelocityMode looping=FLAG prewarm playOnAwake useUnscaledTime autoRandomSeed startDelay moveWithTransform=FLAG moveWithCustomTransform randomSeed";
const RENDERER_KEYS: &str = "m_RenderMode=MODE m_SortingLayerID m_SortingLayer m_SortingOrder m_MeshDistribution m_SortMode m_MinParticleSize m_CameraVelocityScale m_VelocityScale m_LengthScale m_SortingFudge m_NormalDirection m_ShadowBias m_RenderAlignment m_Pivot m_Flip m_EnableGPUInstancing m_ApplyActiveColorSpace m_AllowRoll m_FreeformStretching m_RotateWithStretchDirection m_UseCustomVertexStreams m_VertexStreams m_Mesh m_Mesh1 m_MeshWeighting m_MeshWeighting1 m_MaskInteraction";

/// Returns a `key: value` pair for each of `keys`, with the modes and flags that `variant` selects.
fn expand_keys(keys: &str, variant: u32) -> Vec<String> {
    let fields = keys.split(' ').map(|key| {
        let (key, value) = key.split_once('=').unwrap_or((key, "1"));
        let value = match value {
            "VARIANT" => variant.to_string(),
            "FLAG" => (variant % 2).to_string(),
            "MODE" => (variant % 5).to_string(),
            _ => value.replace(':', ": "),
        };
        format!("{key}: {value}")
    });
    fields.collect()
}

/// Lists the settings that `imported` reports as unknown.
pub(crate) fn list_unknown_settings(imported: &Imported) -> Vec<&str> {
    let notes = imported.notes.iter().filter(|note| note.detail.contains("does not know"));
    notes.map(|note| note.setting.as_str()).collect()
}

#[test]
fn system_with_every_module_has_no_unknown_setting() {
    // The variants include every shape type that has keys of its own, and every render mode.
    for variant in [0, 1, 2, 4, 5, 6, 8, 12, 14, 15, 17, 19] {
        let modules = MODULE_KEYS.map(|(name, keys)| {
            format!("{name}: {{enabled: 1, {}}}", expand_keys(keys, variant).join(", "))
        });
        let fields = [expand_keys(SYSTEM_KEYS, variant), modules.to_vec()].concat().join("\n");
        let imported = import_system(&fields, &expand_keys(RENDERER_KEYS, variant).join("\n"));
        assert_eq!(list_unknown_settings(&imported), [""; 0], "variant {variant}");
    }
}

#[test]
fn unknown_settings_are_reported() {
    let fields = "futureMode: 1\nColorModule: {enabled: 1, hue: 2}\nSizeModule: {enabled: 0, bias: 1}\n\
        FutureModule: {enabled: 1}\nUnusedModule: {enabled: 0}";
    let imported = import_system(fields, "m_Future: 3");
    let expected = [
        "ColorModule.hue",
        "ParticleSystem.futureMode",
        "ParticleSystem.FutureModule",
        "ParticleSystemRenderer.m_Future",
    ];
    assert_eq!(list_unknown_settings(&imported), expected);
    let pex = "<config><maxParticles value='1'/><wobble value='2'/><minRadius value='3'/></config>";
    assert_eq!(list_unknown_settings(&import_file("a.pex", pex)), ["wobble"]);
}
