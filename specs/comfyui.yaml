# yaml-language-server: $schema=../spec.schema.json
groups:
  comfyui:
    description: Make pictures with a ComfyUI server that is running already.
    enabled: false
    stateful: true
    instructions: >-
      Get a model's name from comfyui_models before you draw. If a wait runs out the job goes on, so give its prompt_id to
      comfyui_wait and do not submit it again.

config:
  comfyUrl:
    type: string
    default: http://127.0.0.1:8188
    env: COMFYUI_URL
    flag: comfy
    group: comfyui
    description: The address of ComfyUI.
  comfyChromaDtype:
    type: string
    default: default
    env: COMFYUI_CHROMA_DTYPE
    group: comfyui
    description: The weight type with which Chroma models are loaded, such as fp8_e4m3fn.

x-arguments:
  prompt_id: &prompt_id
    type: string
    pattern: ^[\w-]+$
    description: The job's id.
  outputPath: &outputPath
    type: string
    path: write
    description: >-
      A file of the workspace to save the picture to as well. More pictures get -2, -3 and so on before the extension.
      Existing files are replaced.
  timeoutMs: &timeoutMs
    type: number
    minimum: 0
    default: 180000
    description: How long to wait, in milliseconds. After that the call fails, and the job goes on.
  prompt: &prompt
    type: string
    description: What to draw.
  ckpt: &ckpt
    type: string
    minLength: 1
    description: A checkpoint from comfyui_models, or a Chroma model from its diffusion_models.
  negative: &negative
    type: string
    default: low quality, blurry, jpeg artifacts, watermark, text
    description: What to avoid.
  steps: &steps
    type: integer
    minimum: 1
    maximum: 10000
    description: Sampling steps. The default suits the model.
  cfg: &cfg
    type: number
    minimum: 0
    maximum: 100
    description: How closely to follow the prompt. The default suits the model.
  seed: &seed
    type: integer
    minimum: 0
    maximum: 9007199254740991
    description: The same seed gives the same picture. Without one it is random, and the result names it.
  sampler: &sampler
    type: string
    default: euler
    description: A sampler of ComfyUI, such as dpmpp_2m.
  scheduler: &scheduler
    type: string
    description: A scheduler of ComfyUI, such as karras. The default suits the model.
  t5: &t5
    type: string
    default: t5xxl_fp8_e4m3fn.safetensors
    description: For Chroma, the text encoder.
  vae: &vae
    type: string
    description: A VAE to use in place of the checkpoint's own. For Chroma the default is ae.safetensors.

tools:
  comfyui_status:
    group: comfyui
    description: Check that ComfyUI answers, and get its version, devices and free memory.
    hints: [read-only, open-world]
    http:
      url: "{config.comfyUrl}/system_stats"

  comfyui_models:
    group: comfyui
    description: List the model files of one type.
    hints: [read-only, open-world]
    input:
      type:
        type: string
        default: checkpoints
        description: Such as checkpoints, loras, vae, text_encoders, diffusion_models, controlnet or upscale_models.
    output: string[]
    http:
      url: "{config.comfyUrl}/models/{type}"
      errors:
        404: ComfyUI has no models of the type "{type}". Try checkpoints, diffusion_models, loras or vae.

  comfyui_txt2img:
    group: comfyui
    description: Draw a picture from a prompt, wait for it, and return it. Cancelling the call cancels the job.
    hints: [destructive, open-world, long-running]
    handler: ../handlers/comfyui/handlers.ts#txt2img
    input:
      prompt: *prompt
      ckpt: *ckpt
      negative: *negative
      width?:
        type: integer
        minimum: 16
        maximum: 16384
        description: In pixels, rounded down to a multiple of 8. The default is 1024, or 512 for Chroma.
      height?:
        type: integer
        minimum: 16
        maximum: 16384
        description: In pixels, rounded down to a multiple of 8. The default is 1024, or 512 for Chroma.
      steps?: *steps
      cfg?: *cfg
      seed?: *seed
      sampler: *sampler
      scheduler?: *scheduler
      t5: *t5
      vae?: *vae
      outputPath?: *outputPath
      timeoutMs: *timeoutMs
    examples:
      - input: { prompt: a lighthouse at dusk, ckpt: sd_xl_base_1.0.safetensors, seed: 0, outputPath: lighthouse.png }
        text: saved to lighthouse.png

  comfyui_img2img:
    group: comfyui
    description: >-
      Upload a picture, redraw it after a prompt at the same size, wait, and return the new one. Cancelling the call
      cancels the job.
    hints: [destructive, open-world, long-running]
    handler: ../handlers/comfyui/handlers.ts#img2img
    input:
      input:
        type: string
        path: read
        description: The picture to start from, a file of the workspace.
      prompt: *prompt
      ckpt: *ckpt
      denoise:
        type: number
        minimum: 0
        maximum: 1
        default: 0.6
        description: How much to change, from nothing at 0 to all at 1.
      negative: *negative
      steps?: *steps
      cfg?: *cfg
      seed?: *seed
      sampler: *sampler
      scheduler?: *scheduler
      t5: *t5
      vae?: *vae
      outputPath?: *outputPath
      timeoutMs: *timeoutMs

  comfyui_upload_image:
    group: comfyui
    description: Upload a picture for a workflow's LoadImage node. Use the name that comes back, which may be a new one.
    hints: [additive, open-world]
    input:
      input:
        type: string
        path: read
        description: The picture, a file of the workspace.
    output:
      name: string
    http:
      url: "{config.comfyUrl}/upload/image"
      multipart:
        image: "{input}"

  comfyui_submit_workflow:
    group: comfyui
    description: >-
      Queue a workflow and return at once. Give its prompt_id to comfyui_wait. Outputs that depend on a node in node_errors
      are skipped. A workflow can do whatever the installed nodes can.
    hints: [destructive, open-world]
    input:
      workflow:
        type: object
        description: >-
          A graph in ComfyUI's API format, which maps node ids to {class_type, inputs}. A link is ["node id", output
          index]. The editor's own format, with a list of nodes, does not work.
    output:
      prompt_id: string
      node_errors: object
    http:
      url: "{config.comfyUrl}/prompt"
      body:
        prompt: "{workflow}"
        # comfyui_cancel stops only jobs that have this mark.
        extra_data:
          submitted_by: toolwright
      errors:
        400: ComfyUI refused the workflow.
        500: ComfyUI could not read the workflow. Is it in the API format?

  comfyui_wait:
    group: comfyui
    description: >-
      Wait for a job, and return its status, its outputs and its pictures. Other files, such as audio, are listed, and
      outputPath saves them too. A job that failed is an error that names the node. Cancelling the call leaves the job running.
    hints: [destructive, idempotent, open-world, long-running]
    handler: ../handlers/comfyui/handlers.ts#wait
    input:
      prompt_id: *prompt_id
      outputPath?: *outputPath
      timeoutMs: *timeoutMs

  comfyui_cancel:
    group: comfyui
    description: Cancel a queued or running job that these tools submitted. No other job is stopped.
    hints: [destructive, idempotent, open-world]
    handler: ../handlers/comfyui/handlers.ts#cancelJob
    input:
      prompt_id: *prompt_id
    output:
      prompt_id: string
      outcome:
        enum: [cancelled, already-finished]
