; pack_windows.py gives VERSION, APP, OUT and ICON, and for a language model MODEL, SHA256 and PARTS.
; Options: /S is silent, /AllUsers needs an administrator, and /D=FOLDER comes last.
Target amd64-unicode
SetCompressor zlib
ManifestDPIAware true
RequestExecutionLevel user
Name Stillroom
BrandingText "Stillroom ${VERSION}"
OutFile "${OUT}"

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Stillroom"
!define PROGRAM "$INSTDIR\stillroomw.exe"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro fail code text
  MessageBox MB_ICONSTOP "${text}" /SD IDOK
  SetErrorLevel ${code}
  Quit
!macroend

!macro for_all_users
  UserInfo::GetAccountType
  Pop $0
  ${If} $0 != Admin
    !insertmacro fail 740 "For all users, this has to be run as an administrator."
  ${EndIf}
  SetShellVarContext all
!macroend

; By name, as the user may have saved a project in this folder. A running program cannot be deleted.
!macro remove_program
  ClearErrors
  Delete "$INSTDIR\stillroom*.exe"
  ${If} ${Errors}
    !insertmacro fail 2 "Close Stillroom first."
  ${EndIf}
  RMDir /r "$INSTDIR\_internal"
!macroend

Function .onInit
  StrCpy $1 "$LOCALAPPDATA\Programs\Stillroom"
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /AllUsers $0
  ${IfNot} ${Errors}
    !insertmacro for_all_users
    StrCpy $1 "$PROGRAMFILES64\Stillroom"
  ${EndIf}
  ${If} $INSTDIR == ""
    ReadRegStr $INSTDIR SHCTX "${LISTING}" InstallLocation
  ${EndIf}
  ${If} $INSTDIR == ""
    StrCpy $INSTDIR $1
  ${EndIf}
FunctionEnd

Section
  ${If} ${FileExists} "$INSTDIR\stillroom.exe"
    !insertmacro remove_program
  ${EndIf}
  SetOutPath $INSTDIR
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath $PROFILE
  CreateShortcut "$SMPROGRAMS\Stillroom.lnk" "${PROGRAM}"
  WriteRegStr SHCTX "Software\Classes\.stillroom" "" Stillroom.Project
  WriteRegStr SHCTX "Software\Classes\Stillroom.Project" "" "Stillroom project"
  WriteRegStr SHCTX "Software\Classes\Stillroom.Project\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr SHCTX "Software\Classes\Stillroom.Project\shell\open\command" "" '"${PROGRAM}" "%1"'
  WriteRegStr SHCTX "${LISTING}" DisplayName Stillroom
  WriteRegStr SHCTX "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${LISTING}" DisplayIcon "${PROGRAM}"
  WriteRegStr SHCTX "${LISTING}" InstallLocation $INSTDIR
  WriteRegStr SHCTX "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr SHCTX "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD SHCTX "${LISTING}" NoModify 1
  WriteRegDWORD SHCTX "${LISTING}" NoRepair 1
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"

  !ifdef MODEL
    DetailPrint "Checking and copying ${MODEL}"
    nsExec::ExecToStack '"$INSTDIR\stillroom.exe" --as-child stillroom.inference.delivery "$INSTDIR\models\${MODEL}" ${SHA256} ${PARTS}'
    Pop $0
    Pop $1
    ${If} $0 != 0
    ${AndIfNot} ${FileExists} "$INSTDIR\models\${MODEL}"
      MessageBox MB_ICONEXCLAMATION "Stillroom is installed, but without its language model. $1" /SD IDOK
      SetErrorLevel 3
    ${EndIf}
  !endif
SectionEnd

Function un.onInit
  ReadRegStr $0 HKLM "${LISTING}" InstallLocation
  ${If} $0 == $INSTDIR
    !insertmacro for_all_users
  ${EndIf}
FunctionEnd

Section Uninstall
  !insertmacro remove_program
  Delete "$INSTDIR\models\*.gguf"
  Delete "$INSTDIR\uninstall.exe"
  Delete "$SMPROGRAMS\Stillroom.lnk"
  RMDir "$INSTDIR\models"
  RMDir $INSTDIR
  DeleteRegKey SHCTX "Software\Classes\.stillroom"
  DeleteRegKey SHCTX "Software\Classes\Stillroom.Project"
  DeleteRegKey SHCTX "${LISTING}"
SectionEnd
