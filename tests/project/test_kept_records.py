"""Large records are parsed once, and again whenever they change."""


async def test_a_version_is_parsed_again_only_after_it_changes(workspace, write):
    (dataset,) = workspace.imports.add([write("a,b\n1,2\n3,4\n")])
    versions = workspace.project.versions
    assert versions[dataset.version] is versions[dataset.version]
    versions.update(dataset.version, rows=7)
    assert versions[dataset.version].rows == 7
