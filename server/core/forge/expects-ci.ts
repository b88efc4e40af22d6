const CI_FILES =
  /^(\.(github|gitea|forgejo)\/workflows\/.+|\.(circleci|buildkite|woodpecker|semaphore)\/.+|\.(drone|woodpecker|travis|cirrus)|\.?(azure-pipelines|appveyor))\.ya?ml$|^Jenkinsfile$/;

/** Whether a tree configures a CI service that reports to the forge. */
export function expectsCi(files: readonly string[]): boolean {
  return files.some((path) => CI_FILES.test(path));
}
